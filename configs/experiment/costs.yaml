# @package _global_
exhibits:
  costs:
    kind: table
    title: "The whole cost of each method"
    panels: {setting: labeled_per_class, label: "{} per class"}
    rows: {methods: [rmsl, sfss, ridge]}
    columns:
      variants:
        - {label: MAP, measure: map}
        - {label: Tuning (s), measure: tuning_seconds}
        - {label: Final run (s), measure: run_seconds}
        - {label: Total (s), measure: total_seconds}
    caption: "The final run is training with the chosen parameters, and scoring."
    compare: none
