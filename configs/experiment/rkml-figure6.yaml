# @package _global_
exhibits:
  rkml-figure6:
    kind: bars
    title: "Figure 6: F1 of annotation models"
    protocol: rkml
    rows: {methods: [rkml, pop, tagprop_r, tagprop_d, trel, svml, svmk, 2pknn]}
    columns: {measure: "f1_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    column_label: Tags per image
    value_label: F1@t
    published: true
