# @package _global_
exhibits:
  figure2:
    kind: surface
    title: "Figure 2: the effect of μ and γ"
    caption: "λ, p and q are 1."
    protocol: rmsl
    with: {seeds: 1}
    base: {method: rmsl, pair: 0, sweep: mu}
    rows: {param: gamma}
    columns: {param: mu}
    row_label: γ
    column_label: μ
