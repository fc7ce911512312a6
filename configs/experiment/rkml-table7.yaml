# @package _global_
exhibits:
  rkml-table7:
    kind: table
    title: "Table 7: LMNN under five ways of making binary constraints"
    protocol: rkml
    datasets: [flickr1m]
    dataset_in: file
    base: {method: lmnn}
    rows:
      variants:
        - {label: "Method 1: tag topics", params: {constraints: topics}, published_as: lmnn/1}
        - {label: "Method 2: class labels", params: {constraints: classes}, published_as: lmnn/2}
        - {label: "Method 3: tag hierarchy", params: {constraints: hierarchy}, published_as: lmnn/3}
        - {label: "Method 4: tags and features", params: {constraints: joint}, published_as: lmnn/4}
        - {label: "Method 5: shared tags", params: {constraints: shared_tags}, published_as: lmnn/5}
      methods: []
    columns: {measure: "ap_at_{}", values: [1, 4, 7, 10], label: "t={}"}
    value_label: AP@t
