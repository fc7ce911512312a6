# @package _global_
# Two protocols of the papers on partial labels. Both are meant for images with several tags.
exhibits:
  false-tags:
    kind: lines
    title: "False tags added to the true ones"
    with: {labeled_per_class: all, noise_kind: add}
    rows: &methods {methods: [rmsl_auto, rmsl, kernel_ridge, ridge]}
    columns: {setting: label_noise, values: [0, 0.25, 0.5, 1]}
    column_label: False tags for each true one
  single-positive:
    kind: table
    title: "A single positive label for each image"
    with: {labeled_per_class: all}
    rows: *methods
    columns:
      variants:
        - {label: All tags}
        - {label: One tag, with: {single_positive: true}}
