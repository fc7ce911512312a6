# @package _global_
exhibits:
  rkml-figure1:
    kind: bars
    title: "Figure 1: average recall of non-linear metrics"
    protocol: rkml
    rows: {methods: [rkml, euclid, dboost, boostm, kboost, kpca, gda, kdca, klfda, kitml, mlkr]}
    columns: {measure: "ar_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    column_label: Tags per image
    value_label: AR@t
    published: true
