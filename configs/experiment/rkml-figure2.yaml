# @package _global_
exhibits:
  rkml-figure2:
    kind: bars
    title: "Figure 2: average recall of linear metrics"
    protocol: rkml
    rows: {methods: [rkml, euclid, rca, dca, lmnn, lfda, itml, prca, ldml]}
    columns: {measure: "ar_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    column_label: Tags per image
    value_label: AR@t
    published: true
