# @package _global_
exhibits:
  rkml-tags:
    kind: table
    title: "Per-tag measures at five tags per image, on the dataset's own split"
    protocol: rkml
    dataset_in: file
    with: {views: all, split: dataset, seeds: 1, tune: {measure: tag_f1}}
    rows: {methods: [rkml, euclid, tagprop_d, tagprop_sigma, 2pknn, balanced_ridge]}
    columns:
      variants:
        - {label: Precision, measure: tag_precision}
        - {label: Recall, measure: tag_recall}
        - {label: F1, measure: tag_f1}
        - {label: N+, measure: n_plus}
    value_label: Per-tag measures
