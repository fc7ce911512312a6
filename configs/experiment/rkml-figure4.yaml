# @package _global_
exhibits:
  rkml-figure4:
    kind: bars
    title: "Figure 4: F1 of non-linear metrics"
    protocol: rkml
    rows: {methods: [rkml, euclid, dboost, boostm, kboost, kpca, gda, kdca, klfda, kitml, mlkr]}
    columns: {measure: "f1_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    column_label: Tags per image
    value_label: F1@t
    published: true
