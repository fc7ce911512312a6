# @package _global_
# The few-shot table for VOC 2007, beside published results that use no labelled photo. It is meant
# for a dataset with regions, which only rmsl_auto reads.
exhibits:
  few-shot-voc2007:
    kind: table
    title: "Few labelled images for each class"
    with:
      labeled_per_class: [0, 1, 2, 4, 8, 16]
      top_classes: all
      tune: {mode: validation, per: count}
    columns: {setting: labeled_per_class}
    column_label: Labelled images per class
    rows:
      variants:
        - {label: RMSL-auto, method: rmsl_auto}
        - {label: RMSL-auto without regions, method: rmsl_auto, params: {regions: false}}
        - {label: Zero-shot, method: zero_shot}
        - {label: LP++, method: lp_plus_plus}
        - {label: Linear probe, method: linear_probe}
        - {label: Ridge, method: ridge}
        - {label: Kernel ridge, method: kernel_ridge}
        - {label: ML-kNN, method: ml_knn}
    quoted:
      - label: CLIP ViT-B/16
        source: &sparc >-
          Miller et al., CVPR 2025, with OpenAI's CLIP on all test photos of VOC 2007, and difficult
          objects as negative
        values: [79.9, null, null, null, null, null]
      - {label: SPARC ViT-B/16, source: *sparc, values: [88.7, null, null, null, null, null]}
      - {label: TaI-DPT ResNet-50, source: *sparc, values: [88.5, null, null, null, null, null]}
      - {label: TagCLIP ViT-B/16, source: *sparc, values: [91.7, null, null, null, null, null]}
