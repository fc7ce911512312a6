# @package _global_
exhibits:
  rkml-times:
    kind: table
    title: "Training times"
    caption: "One fit with the chosen parameters, shared work included; neighbour search at test time is not."
    protocol: rkml
    dataset_in: column
    base: {measure: fit_seconds}
    rows:
      methods: [rkml, euclid, rca, dca, lmnn, lfda, itml, prca, ldml, dboost, boostm, kboost, kpca, gda, kdca, klfda, kitml, mlkr,
                pop, tagprop_r, tagprop_d, trel, svml, svmk, 2pknn]
    value_label: Seconds
    compare: none
    published: true
