# @package _global_
exhibits:
  rkml-figure8:
    kind: lines
    title: "Figure 8: AP@t against m′, the rank of the semantic similarity"
    protocol: rkml
    base: {method: rkml}
    rows: {measure: "ap_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    columns: {param: semantic_rank, values: [0.02, 0.05, 0.1, 0.2, 0.38, 0.6, 0.8, 0.99]}
    column_label: m′ / m
    value_label: AP@t
