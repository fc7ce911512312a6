# @package _global_
exhibits:
  figure4:
    kind: lines
    title: "Figure 4: the effect of p and q"
    caption: "μ, γ and λ are the best of Figures 2 and 3. q is 1 while p varies; p is at its best while q varies."
    protocol: rmsl
    with: {seeds: 1}
    base: {method: rmsl, pair: 0}
    rows:
      variants:
        - {label: p (loss), sweep: p}
        - {label: q (agreement of views), sweep: q}
    columns: {param: sweep}
    column_label: p or q
