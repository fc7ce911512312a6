# @package _global_
# Three protocols of the papers on partial labels. All are meant for images with several tags.
exhibits:
  known-labels:
    kind: table
    title: "A share of the training labels is known"
    with: {labeled_per_class: all, tune: {mode: validation, per: count}}
    rows:
      variants:
        - {label: RMSL-auto, method: rmsl_auto}
        - {label: "Linear probe, BCE", method: linear_probe}
        - {label: "Linear probe, asymmetric", method: linear_probe, params: {loss: asymmetric}}
        - {label: Kernel ridge, method: kernel_ridge}
        - {label: Ridge, method: ridge}
        - {label: ML-kNN, method: ml_knn}
    columns:
      variants:
        - {label: 10%, with: {missing_labels: 0.9}}
        - {label: 20%, with: {missing_labels: 0.8}}
        - {label: 30%, with: {missing_labels: 0.7}}
        - {label: 40%, with: {missing_labels: 0.6}}
        - {label: 50%, with: {missing_labels: 0.5}}
        - {label: 60%, with: {missing_labels: 0.4}}
        - {label: 70%, with: {missing_labels: 0.3}}
        - {label: 80%, with: {missing_labels: 0.2}}
        - {label: 90%, with: {missing_labels: 0.1}}
    average: true
  false-tags:
    kind: lines
    title: "False tags added to the true ones"
    with: {labeled_per_class: all, noise_kind: add}
    rows: {methods: [rmsl_auto, rmsl, kernel_ridge, ridge]}
    columns: {setting: label_noise, values: [0, 0.25, 0.5, 1]}
    column_label: False tags for each true one
  single-positive:
    kind: table
    title: "A single positive label for each image"
    with: {labeled_per_class: all}
    rows:
      variants:
        - {label: RMSL-auto, method: rmsl_auto}
        - {label: RMSL, method: rmsl}
        - {label: Kernel ridge, method: kernel_ridge}
        - {label: Ridge, method: ridge}
        - {label: "Linear probe, BCE", method: linear_probe}
        - {label: "Linear probe, WAN", method: linear_probe, params: {loss: weak_negatives}}
        - {label: "Linear probe, AN-LS", method: linear_probe, params: {loss: label_smoothing}}
        - {label: "Linear probe, EM", method: linear_probe, params: {loss: entropy}}
    columns:
      variants:
        - {label: All tags}
        - {label: One tag, with: {single_positive: true}}
