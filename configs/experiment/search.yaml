# @package _global_
# A fair search for each method and number of labels. `chosen` in its tuned.yaml can go into the
# dataset's config as it is.
exhibits:
  tuned-methods:
    kind: table
    title: "All methods after equal searches"
    protocol: rmsl
    with:
      labeled_per_class: [1, 3, 5, 10, 15]
      tune: {mode: validation, per: count, budget: 40}
    base: {pair: 0}
    rows:
      methods: [rmsl, rmsl_kernel, rmsl_s, sfss, fme, cca_ls, cca_svm, mvssdr_ls, taylorboost,
                ridge, kernel_ridge, label_spreading, rkml]
    columns: {setting: labeled_per_class, label: "{} per class"}
