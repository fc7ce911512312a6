# @package _global_
exhibits:
  rkml-figure5:
    kind: bars
    title: "Figure 5: F1 of linear metrics"
    protocol: rkml
    rows: {methods: [rkml, euclid, rca, dca, lmnn, lfda, itml, prca, ldml]}
    columns: {measure: "f1_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    column_label: Tags per image
    value_label: F1@t
    published: true
