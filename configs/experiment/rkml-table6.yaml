# @package _global_
exhibits:
  rkml-table6:
    kind: table
    title: "Table 6: RKML under six tag weightings"
    caption: "The other parameters are those of RKML with its default weighting."
    protocol: rkml
    datasets: [iaprtc12-inria]
    dataset_in: file
    base: {method: rkml}
    rows:
      variants:
        - {label: Binary-Binary, vary: {weighting: binary-binary}, published_as: rkml/Binary-Binary}
        - {label: Binary-Normal, vary: {weighting: binary-normal}, published_as: rkml/Binary-Normal}
        - {label: Cosine, vary: {weighting: cosine}, published_as: rkml/Cosine}
        - {label: TF-IDF, vary: {weighting: tf-idf}, published_as: rkml/TF-IDF}
        - {label: Log-IDF, vary: {weighting: log-idf}, published_as: rkml/Log-IDF}
        - {label: Log-Entropy, vary: {weighting: log-entropy}, published_as: rkml/Log-Entropy}
      methods: []
    columns: {measure: "ap_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    value_label: AP@t
