# @package _global_
# dataset.photos=PATH names the photos. The failures are those of the first method.
exhibits:
  examples: &examples
    kind: examples
    title: "A random sample of test images with their tags"
    dataset_in: file
    panels: {setting: labeled_per_class, label: "{} per class"}
    rows: {methods: [rmsl, ridge]}
  failures:
    <<: *examples
    title: "The worst failures"
    pick: worst
