# @package _global_
# Few labels for each class, with the same search for every method that has parameters.
exhibits:
  few-shot: &few-shot
    kind: table
    title: "Few labelled images for each class"
    with:
      labeled_per_class: [0, 1, 2, 4, 8, 16]
      top_classes: all
      tune: {mode: validation, per: count}
    rows: {methods: [rmsl_auto, zero_shot, lp_plus_plus, linear_probe, ridge, kernel_ridge, ml_knn]}
    columns: {setting: labeled_per_class}
    column_label: Labelled images per class
  few-shot-curves:
    <<: *few-shot
    kind: lines
