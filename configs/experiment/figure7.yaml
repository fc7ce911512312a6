# @package _global_
exhibits:
  figure7:
    kind: convergence
    title: "Figure 7: convergence"
    caption: "μ, γ, λ, p and q are 1."
    protocol: rmsl
    with: {seeds: 1}
    base: {method: rmsl, pair: 0, params: {mu: 1, gamma: 1, lambda: 1, p: 1, q: 1}}
    rows:
      variants:
        - {label: Joint solver}
        - {label: Algorithm 1, vary: {solver: paper}}
