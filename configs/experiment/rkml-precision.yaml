# @package _global_
exhibits:
  rkml-precision-nonlinear:
    kind: lines
    title: "Average precision of non-linear metrics"
    protocol: rkml
    rows: {methods: [rkml, euclid, dboost, boostm, kboost, kpca, gda, kdca, klfda, kitml, mlkr]}
    columns: {measure: "ap_at_{}", values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
    column_label: Tags per image, t
    value_label: AP@t
    published: true
  rkml-precision-linear:
    kind: lines
    title: "Average precision of linear metrics"
    protocol: rkml
    rows: {methods: [rkml, euclid, rca, dca, lmnn, lfda, itml, prca, ldml]}
    columns: {measure: "ap_at_{}", values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
    column_label: Tags per image, t
    value_label: AP@t
    published: true
  rkml-precision-annotators:
    kind: lines
    title: "Average precision of annotation models"
    protocol: rkml
    rows: {methods: [rkml, pop, tagprop_r, tagprop_d, trel, svml, svmk, 2pknn]}
    columns: {measure: "ap_at_{}", values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
    column_label: Tags per image, t
    value_label: AP@t
    published: true
  rkml-precision:
    kind: table
    title: "Average precision of all methods"
    protocol: rkml
    dataset_in: file
    rows:
      methods: [rkml, euclid, rca, dca, lmnn, lfda, itml, prca, ldml, dboost, boostm, kboost, kpca, gda, kdca, klfda, kitml, mlkr,
                pop, tagprop_r, tagprop_d, trel, svml, svmk, 2pknn, rmsl]
    columns: {measure: "ap_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    value_label: AP@t
    published: true
