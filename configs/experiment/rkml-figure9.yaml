# @package _global_
exhibits:
  rkml-figure9:
    kind: lines
    title: "Figure 9: AP@t against the number of Nyström samples"
    caption: "With as many samples as training images, the model is exact."
    protocol: rkml
    base: {method: rkml}
    rows: {measure: "ap_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    columns: {param: n_landmarks, values: [100, 250, 500, 1000, 2000, 5000]}
    column_label: Nyström samples
    value_label: AP@t
    log_x: true
