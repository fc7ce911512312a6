# @package _global_
# Gains are over the method that against= names, or else over the last one.
exhibits:
  class-ap: &classes
    kind: classes
    title: "Average precision of each class"
    dataset_in: file
    panels: {setting: labeled_per_class, label: "{} per class"}
    rows: {methods: [rmsl, ridge]}
  class-gains:
    <<: *classes
    kind: gains
    title: "Each class's gain in average precision"
