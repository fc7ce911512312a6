# @package _global_
exhibits:
  noise:
    kind: lines
    title: "Wrong and missing training tags"
    protocol: rmsl
    with: {labeled_per_class: 15}
    base: {pair: 0}
    panels:
      variants:
        - {label: flipped tags, with: {noise_kind: flip}}
        - {label: missing tags, with: {noise_kind: missing}}
    rows:
      variants:
        - {label: "RMSL, p = 0.5", method: rmsl, params: {p: 0.5}}
        - {label: "RMSL, p = 1", method: rmsl, params: {p: 1}}
        - {label: "RMSL, p = 2", method: rmsl, params: {p: 2}}
      methods: [rmsl_kernel, sfss, fme, ridge, kernel_ridge, label_spreading]
    columns: {setting: label_noise, values: [0, 0.2, 0.4, 0.6]}
    column_label: Share of training tags corrupted
