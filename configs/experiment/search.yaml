# @package _global_
# A fair search for each method and number of labels. `chosen` in its tuned.yaml can go into the
# dataset's config as it is.
exhibits:
  tuned-methods:
    kind: table
    title: "All methods after equal searches"
    caption: "lf: late fusion. Other methods for one view get the views side by side."
    protocol: rmsl
    with:
      labeled_per_class: [1, 3, 5, 10, 15]
      tune: {mode: validation, per: count, budget: 40}
    base: {pair: 0}
    rows:
      variants:
        - {label: RMSL, method: rmsl}
        - {label: RMSL-kernel, method: rmsl_kernel}
        - {label: RMSL-s, method: rmsl_s}
        - {label: SFSS, method: sfss}
        - {label: SFSS (lf), method: sfss, params: {fusion: late}}
        - {label: FME, method: fme}
        - {label: CCA-LS, method: cca_ls}
        - {label: CCA-SVM, method: cca_svm}
        - {label: MVSSDR-LS, method: mvssdr_ls}
        - {label: TaylorBoost, method: taylorboost}
        - {label: Ridge, method: ridge}
        - {label: Kernel ridge, method: kernel_ridge}
        - {label: Label spreading, method: label_spreading}
        - {label: RKML, method: rkml}
    columns: {setting: labeled_per_class, label: "{} per class"}
