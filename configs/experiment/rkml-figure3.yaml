# @package _global_
exhibits:
  rkml-figure3:
    kind: bars
    title: "Figure 3: average recall of annotation models"
    protocol: rkml
    rows: {methods: [rkml, pop, tagprop_r, tagprop_d, trel, svml, svmk, 2pknn]}
    columns: {measure: "ar_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    column_label: Tags per image
    value_label: AR@t
    published: true
