# @package _global_
exhibits:
  rkml-table1:
    kind: table
    title: "Table 1: RKML against its binary-constraint and linear forms"
    protocol: rkml
    datasets: [iaprtc12-inria]
    dataset_in: file
    rows: {methods: [rkml, rkmlh, rlml]}
    columns: {measure: "ap_at_{}", values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], label: "t={}"}
    value_label: AP@t
    published: true
