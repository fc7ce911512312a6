format_version: 1
data_dir: data
datasets: null
methods: null
params: {}
views: all
scaling: auto
labeled_per_class: 5
n_train: 2000
top_classes: null
split: dataset
test_fraction: 0.1
seeds: 3
label_noise: 0
noise_kind: flip
measure: map
tune:
  mode: none
  measure: map
  folds: 3
  max_folds: null
jobs: 2
store: results/store
out: null
protocols:
  rmsl:
    datasets:
    - nuswide
    - mirflickr
    - iaprtc12
  rkml:
    datasets:
    - iaprtc12-inria
    - espgame
    - flickr1m
    with:
      views: rkml
      labeled_per_class: all
      n_train: all
      top_classes: all
      split: random
      tune:
        mode: validation
        measure: ap_at_4
        folds: 5
        max_folds: 1
    params:
      rkml:
        vote: plain
      rlml:
        vote: plain
      rkmlh:
        vote: plain
exhibits:
  rkml-table1:
    kind: table
    title: 'Table 1: RKML against its binary-constraint and linear forms'
    protocol: rkml
    datasets:
    - iaprtc12-inria
    dataset_in: file
    rows:
      methods:
      - rkml
      - rkmlh
      - rlml
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 6
      - 7
      - 8
      - 9
      - 10
      label: t={}
    value_label: AP@t
    published: true
  rkml-table2:
    kind: table
    title: 'Table 2: RKML against its binary-constraint and linear forms'
    protocol: rkml
    datasets:
    - espgame
    dataset_in: file
    rows:
      methods:
      - rkml
      - rkmlh
      - rlml
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 6
      - 7
      - 8
      - 9
      - 10
      label: t={}
    value_label: AP@t
    published: true
  rkml-table3:
    kind: table
    title: 'Table 3: RKML against its binary-constraint and linear forms'
    protocol: rkml
    datasets:
    - flickr1m
    dataset_in: file
    rows:
      methods:
      - rkml
      - rkmlh
      - rlml
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 6
      - 7
      - 8
      - 9
      - 10
      label: t={}
    value_label: AP@t
    published: true
  rkml-table6:
    kind: table
    title: 'Table 6: RKML under six tag weightings'
    caption: The other parameters are those of RKML with its default weighting.
    protocol: rkml
    datasets:
    - iaprtc12-inria
    dataset_in: file
    base:
      method: rkml
    rows:
      variants:
      - label: Binary-Binary
        vary:
          weighting: binary-binary
        published_as: rkml/Binary-Binary
      - label: Binary-Normal
        vary:
          weighting: binary-normal
        published_as: rkml/Binary-Normal
      - label: Cosine
        vary:
          weighting: cosine
        published_as: rkml/Cosine
      - label: TF-IDF
        vary:
          weighting: tf-idf
        published_as: rkml/TF-IDF
      - label: Log-IDF
        vary:
          weighting: log-idf
        published_as: rkml/Log-IDF
      - label: Log-Entropy
        vary:
          weighting: log-entropy
        published_as: rkml/Log-Entropy
      methods: []
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    value_label: AP@t
  rkml-table7:
    kind: table
    title: 'Table 7: LMNN under five ways of making binary constraints'
    protocol: rkml
    datasets:
    - flickr1m
    dataset_in: file
    base:
      method: lmnn
    rows:
      variants:
      - label: 'Method 1: tag topics'
        params:
          constraints: topics
        published_as: lmnn/1
      - label: 'Method 2: class labels'
        params:
          constraints: classes
        published_as: lmnn/2
      - label: 'Method 3: tag hierarchy'
        params:
          constraints: hierarchy
        published_as: lmnn/3
      - label: 'Method 4: tags and features'
        params:
          constraints: joint
        published_as: lmnn/4
      - label: 'Method 5: shared tags'
        params:
          constraints: shared_tags
        published_as: lmnn/5
      methods: []
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    value_label: AP@t
  rkml-figure1:
    kind: bars
    title: 'Figure 1: average recall of non-linear metrics'
    protocol: rkml
    rows:
      methods:
      - rkml
      - euclid
      - dboost
      - boostm
      - kboost
      - kpca
      - gda
      - kdca
      - klfda
      - kitml
      - mlkr
    columns:
      measure: ar_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    column_label: Tags per image
    value_label: AR@t
    published: true
  rkml-figure2:
    kind: bars
    title: 'Figure 2: average recall of linear metrics'
    protocol: rkml
    rows:
      methods:
      - rkml
      - euclid
      - rca
      - dca
      - lmnn
      - lfda
      - itml
      - prca
      - ldml
    columns:
      measure: ar_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    column_label: Tags per image
    value_label: AR@t
    published: true
  rkml-figure3:
    kind: bars
    title: 'Figure 3: average recall of annotation models'
    protocol: rkml
    rows:
      methods:
      - rkml
      - pop
      - tagprop_r
      - tagprop_d
      - trel
      - svml
      - svmk
      - 2pknn
    columns:
      measure: ar_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    column_label: Tags per image
    value_label: AR@t
    published: true
  rkml-figure4:
    kind: bars
    title: 'Figure 4: F1 of non-linear metrics'
    protocol: rkml
    rows:
      methods:
      - rkml
      - euclid
      - dboost
      - boostm
      - kboost
      - kpca
      - gda
      - kdca
      - klfda
      - kitml
      - mlkr
    columns:
      measure: f1_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    column_label: Tags per image
    value_label: F1@t
    published: true
  rkml-figure5:
    kind: bars
    title: 'Figure 5: F1 of linear metrics'
    protocol: rkml
    rows:
      methods:
      - rkml
      - euclid
      - rca
      - dca
      - lmnn
      - lfda
      - itml
      - prca
      - ldml
    columns:
      measure: f1_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    column_label: Tags per image
    value_label: F1@t
    published: true
  rkml-figure6:
    kind: bars
    title: 'Figure 6: F1 of annotation models'
    protocol: rkml
    rows:
      methods:
      - rkml
      - pop
      - tagprop_r
      - tagprop_d
      - trel
      - svml
      - svmk
      - 2pknn
    columns:
      measure: f1_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    column_label: Tags per image
    value_label: F1@t
    published: true
  rkml-figure7:
    kind: lines
    title: 'Figure 7: AP@1 against the rank r, undamped and without Nyström sampling'
    protocol: rkml
    datasets:
    - iaprtc12-inria
    - espgame
    base:
      method: rkml
      measure: ap_at_1
      vary:
        delta: 0
        n_landmarks: null
    rows:
      variants:
      - label: Test images
      - label: Training images
        scored_on: train
    columns:
      param: rank
      values:
      - 0.01
      - 0.02
      - 0.05
      - 0.1
      - 0.2
      - 0.3
      - 0.45
      - 0.6
      - 0.8
      - 0.99
    column_label: r / n
    value_label: AP@1
  rkml-figure8:
    kind: lines
    title: 'Figure 8: AP@t against m′, the rank of the semantic similarity'
    protocol: rkml
    base:
      method: rkml
    rows:
      measure: ap_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    columns:
      param: semantic_rank
      values:
      - 0.02
      - 0.05
      - 0.1
      - 0.2
      - 0.38
      - 0.6
      - 0.8
      - 0.99
    column_label: m′ / m
    value_label: AP@t
  rkml-figure9:
    kind: lines
    title: 'Figure 9: AP@t against the number of Nyström samples'
    caption: With as many samples as training images, the model is exact.
    protocol: rkml
    base:
      method: rkml
    rows:
      measure: ap_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    columns:
      param: n_landmarks
      values:
      - 100
      - 250
      - 500
      - 1000
      - 2000
      - 5000
    column_label: Nyström samples
    value_label: AP@t
    log_x: true
  rkml-precision-nonlinear:
    kind: lines
    title: Average precision of non-linear metrics
    protocol: rkml
    rows:
      methods:
      - rkml
      - euclid
      - dboost
      - boostm
      - kboost
      - kpca
      - gda
      - kdca
      - klfda
      - kitml
      - mlkr
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 6
      - 7
      - 8
      - 9
      - 10
    column_label: Tags per image, t
    value_label: AP@t
    published: true
  rkml-precision-linear:
    kind: lines
    title: Average precision of linear metrics
    protocol: rkml
    rows:
      methods:
      - rkml
      - euclid
      - rca
      - dca
      - lmnn
      - lfda
      - itml
      - prca
      - ldml
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 6
      - 7
      - 8
      - 9
      - 10
    column_label: Tags per image, t
    value_label: AP@t
    published: true
  rkml-precision-annotators:
    kind: lines
    title: Average precision of annotation models
    protocol: rkml
    rows:
      methods:
      - rkml
      - pop
      - tagprop_r
      - tagprop_d
      - trel
      - svml
      - svmk
      - 2pknn
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 6
      - 7
      - 8
      - 9
      - 10
    column_label: Tags per image, t
    value_label: AP@t
    published: true
  rkml-precision:
    kind: table
    title: Average precision of all methods
    protocol: rkml
    dataset_in: file
    rows:
      methods:
      - rkml
      - euclid
      - rca
      - dca
      - lmnn
      - lfda
      - itml
      - prca
      - ldml
      - dboost
      - boostm
      - kboost
      - kpca
      - gda
      - kdca
      - klfda
      - kitml
      - mlkr
      - pop
      - tagprop_r
      - tagprop_d
      - trel
      - svml
      - svmk
      - 2pknn
      - rmsl
    columns:
      measure: ap_at_{}
      values:
      - 1
      - 4
      - 7
      - 10
      label: t={}
    value_label: AP@t
    published: true
  rkml-times:
    kind: table
    title: Training times
    caption: One fit with the chosen parameters, shared work included; neighbour search
      at test time is not.
    protocol: rkml
    dataset_in: column
    base:
      measure: fit_seconds
    rows:
      methods:
      - rkml
      - euclid
      - rca
      - dca
      - lmnn
      - lfda
      - itml
      - prca
      - ldml
      - dboost
      - boostm
      - kboost
      - kpca
      - gda
      - kdca
      - klfda
      - kitml
      - mlkr
      - pop
      - tagprop_r
      - tagprop_d
      - trel
      - svml
      - svmk
      - 2pknn
    value_label: Seconds
    compare: none
    published: true
  rkml-tags:
    kind: table
    title: Per-tag measures at five tags per image, on the dataset's own split
    protocol: rkml
    dataset_in: file
    with:
      views: all
      split: dataset
      seeds: 1
      tune:
        measure: tag_f1
    rows:
      methods:
      - rkml
      - euclid
      - tagprop_d
      - tagprop_sigma
      - 2pknn
      - balanced_ridge
    columns:
      variants:
      - label: Precision
        measure: tag_precision
      - label: Recall
        measure: tag_recall
      - label: F1
        measure: tag_f1
      - label: N+
        measure: n_plus
    value_label: Per-tag measures
dataset:
  name: corel5k
  path: data/corel5k.h5
  make: rmsl-data import inria corel5k.20091111.tar.bz2 --out {path}  (or, from .mat
    files, rmsl-data import arrays FOLDER --out {path})
  views:
  - DenseSift
  - DenseHue
  - Lab
  - Rgb
  rkml_views:
  - DenseSift
  top_classes: 40
method:
  name: rmsl
  label: RMSL
  mu: 100
  gamma: 1
  lambda: 0.1
  p: 1.9
  q: 1.9
  k: 15
  solver: auto
  max_iter: 100
  tol: 1.0e-05
  eps: 1.0e-10
  grid:
    mu:
    - 1.0e-06
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    - 1000000.0
    gamma:
    - 1.0e-06
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    - 1000000.0
    lambda:
    - 1.0e-06
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    - 1000000.0
    p:
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
    - 1.1
    - 1.2
    - 1.3
    - 1.4
    - 1.5
    - 1.6
    - 1.7
    - 1.8
    - 1.9
    q:
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
    - 1.1
    - 1.2
    - 1.3
    - 1.4
    - 1.5
    - 1.6
    - 1.7
    - 1.8
    - 1.9
  stages:
  - - mu
    - gamma
  - - lambda
  - - p
  - - q
  start:
    lambda: 1
    p: 1
    q: 1
pinned:
- dataset
- experiment
- jobs
chosen:
- dataset: corel5k
  method: rkml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    width: 0.32
    k: 50
    delta: 0.12
    semantic_rank: 100.0
  search: 34d165e79104
- dataset: corel5k
  method: rkml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    width: 0.32
    k: 20
    delta: 0.0012
    semantic_rank: 60.0
  search: 211bcd1af832
- dataset: corel5k
  method: rkml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    width: 0.32
    k: 10
    delta: 0.12
    semantic_rank: 100.0
  search: 3a35ebeccdbf
- dataset: corel5k
  method: rkmlh
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    width: 0.32
    k: 10
    delta: 0.12
    n_groups: 100
  search: 2fd16695eb68
- dataset: corel5k
  method: rkmlh
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    width: 0.32
    k: 20
    delta: 0.0012
    n_groups: 200
  search: f9263d324b15
- dataset: corel5k
  method: rkmlh
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    width: 0.32
    k: 10
    delta: 0.0012
    n_groups: 100
  search: b182b3c3d56f
- dataset: corel5k
  method: rlml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    delta: 12.0
    k: 50
    semantic_rank: 100.0
  search: b4af917d6331
- dataset: corel5k
  method: rlml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    delta: 12.0
    k: 10
    semantic_rank: 100.0
  search: 92c63031444b
- dataset: corel5k
  method: rlml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    delta: 12.0
    k: 20
    semantic_rank: 30.0
  search: 997d81eded09
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    learning_rate: 0.03
    k: 10
  search: 664269b4e251
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 20
  search: b48c18923a8d
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 10
  search: 518fbb18e55a
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 10
  search: 9587ab3dfe1f
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 10
  search: b48cd21c7c9c
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 20
  search: 0c09a2be8c5c
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 10
  search: ddfff11a0313
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    learning_rate: 0.03
    k: 20
  search: 12629ab6e3e9
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 20
  search: ae5a7f014c5b
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 10
  search: b1891abe75e9
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    learning_rate: 0.03
    k: 10
  search: ce09e84c775d
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 10
  search: 364342380d8a
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    learning_rate: 0.03
    k: 20
  search: 1ba1849f4ce7
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 20
  search: 39b02104f953
- dataset: corel5k
  method: lmnn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    learning_rate: 0.03
    k: 20
  search: bedeb60a48ff
- dataset: corel5k
  method: euclid
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    k: 10
  search: c728d13eae12
- dataset: corel5k
  method: euclid
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    k: 10
  search: b703543ac1f3
- dataset: corel5k
  method: euclid
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    k: 10
  search: 6d2e3e2aac3f
- dataset: corel5k
  method: dboost
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 20.0
    k: 20
  search: 9bbeeab55aad
- dataset: corel5k
  method: dboost
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 2.0
    k: 20
  search: ca3eb75d3895
- dataset: corel5k
  method: dboost
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 0.3
    k: 20
  search: 37558117872b
- dataset: corel5k
  method: boostm
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    pool: 100
    k: 10
  search: a514935e2b86
- dataset: corel5k
  method: boostm
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    pool: 100
    k: 20
  search: 9180b953d180
- dataset: corel5k
  method: boostm
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    pool: 100
    k: 20
  search: 6a697013b450
- dataset: corel5k
  method: kboost
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 0.3
    k: 20
  search: 916f8a33ac19
- dataset: corel5k
  method: kboost
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 2.0
    k: 20
  search: 63086f8021f0
- dataset: corel5k
  method: kboost
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 0.3
    k: 20
  search: 7a0d8abdf80e
- dataset: corel5k
  method: kpca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    width: 0.32
    n_components: 300
    k: 10
  search: 635a05f70c16
- dataset: corel5k
  method: kpca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    width: 0.32
    n_components: 300
    k: 20
  search: b12d5aa4c461
- dataset: corel5k
  method: kpca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    width: 1.0
    n_components: 300
    k: 20
  search: 096d1a71b27a
- dataset: corel5k
  method: gda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 1.0
    width: 1.0
    n_groups: 100
    k: 20
  search: 273f2650fd8f
- dataset: corel5k
  method: gda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 1.0
    width: 1.0
    n_groups: 100
    k: 20
  search: ec3f8db3477e
- dataset: corel5k
  method: gda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 0.3
    width: 1.0
    n_groups: 100
    k: 20
  search: 7f4b9ba40966
- dataset: corel5k
  method: kdca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 1.0
    width: 1.0
    n_groups: 100
    k: 10
  search: e3fdf9c40370
- dataset: corel5k
  method: kdca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 1.0
    width: 1.0
    n_groups: 50
    k: 10
  search: db1770e13667
- dataset: corel5k
  method: kdca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 1.0
    width: 1.0
    n_groups: 50
    k: 20
  search: d2202efa5e72
- dataset: corel5k
  method: klfda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 0.1
    width: 1.0
    n_groups: 100
    k: 20
  search: 82834e569e80
- dataset: corel5k
  method: klfda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 0.1
    width: 1.0
    n_groups: 100
    k: 20
  search: bbd53678488e
- dataset: corel5k
  method: klfda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 0.3
    width: 1.0
    n_groups: 50
    k: 20
  search: 71544f869c51
- dataset: corel5k
  method: kitml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    gamma: 0.3
    width: 1.0
    k: 20
  search: 47dbc376707d
- dataset: corel5k
  method: kitml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    gamma: 0.3
    width: 3.0
    k: 20
  search: 5f32a67f8708
- dataset: corel5k
  method: kitml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    gamma: 0.3
    width: 1.0
    k: 10
  search: 9192246a8d36
- dataset: corel5k
  method: mlkr
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 10
  search: a8f60a9d8d89
- dataset: corel5k
  method: mlkr
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    learning_rate: 0.03
    k: 10
  search: 303f29eda9a6
- dataset: corel5k
  method: mlkr
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 20
  search: 5b81a4c661c5
- dataset: corel5k
  method: rca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 10.0
    n_components: 100
    n_groups: 200
    k: 10
  search: 39039d2852e5
- dataset: corel5k
  method: rca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 3.0
    n_components: 50
    n_groups: 100
    k: 20
  search: 156b34ba2fae
- dataset: corel5k
  method: rca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 3.0
    n_components: 50
    n_groups: 50
    k: 20
  search: 891a964ebdc2
- dataset: corel5k
  method: dca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 3.0
    n_groups: 50
    k: 20
  search: ef9d294b5d90
- dataset: corel5k
  method: dca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 3.0
    n_groups: 20
    k: 20
  search: c25a2158bd1b
- dataset: corel5k
  method: dca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 3.0
    n_groups: 50
    k: 10
  search: 4441f82b1f63
- dataset: corel5k
  method: lfda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 1.0
    n_groups: 100
    k: 20
  search: f3ba6c798c41
- dataset: corel5k
  method: lfda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 0.3
    n_groups: 100
    k: 10
  search: d4c023d64449
- dataset: corel5k
  method: lfda
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 0.3
    n_groups: 50
    k: 20
  search: e198f56408cf
- dataset: corel5k
  method: itml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    gamma: 0.3
    k: 10
  search: ea23ddc0e489
- dataset: corel5k
  method: itml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    gamma: 0.3
    k: 20
  search: b4b05b47f09f
- dataset: corel5k
  method: itml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    gamma: 0.3
    k: 10
  search: 27bc5bf74ba0
- dataset: corel5k
  method: prca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    reg: 10.0
    gamma: 100.0
    k: 10
  search: d20dad2b615f
- dataset: corel5k
  method: prca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    reg: 3.0
    gamma: 1.0
    k: 10
  search: 84733a8581f5
- dataset: corel5k
  method: prca
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    reg: 3.0
    gamma: 10.0
    k: 10
  search: c9b7a84a09ea
- dataset: corel5k
  method: ldml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    learning_rate: 0.03
    k: 10
  search: 1daa69551bd1
- dataset: corel5k
  method: ldml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 20
  search: 509bbd02c7c9
- dataset: corel5k
  method: ldml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    learning_rate: 0.1
    k: 20
  search: 30b38c26fd5e
- dataset: corel5k
  method: tagprop_r
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    k: 20
  search: 64bc76cdba5d
- dataset: corel5k
  method: tagprop_r
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    k: 50
  search: e34d145293ae
- dataset: corel5k
  method: tagprop_r
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    k: 50
  search: db3a78037837
- dataset: corel5k
  method: tagprop_d
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    k: 20
  search: 34158d29643a
- dataset: corel5k
  method: tagprop_d
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    k: 200
  search: 4dd485e5e17b
- dataset: corel5k
  method: tagprop_d
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    k: 50
  search: 8d7910c00957
- dataset: corel5k
  method: trel
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    k: 20
  search: f5d3e13b3469
- dataset: corel5k
  method: trel
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    k: 20
  search: b135e630d6c0
- dataset: corel5k
  method: trel
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    k: 20
  search: d72031fa311a
- dataset: corel5k
  method: svml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    C: 1.0
  search: 85370f78c74d
- dataset: corel5k
  method: svml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    C: 1.0
  search: 72c65e9dd282
- dataset: corel5k
  method: svml
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    C: 1.0
  search: 336d1e0cdc08
- dataset: corel5k
  method: svmk
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    width: 0.32
    C: 10.0
  search: cd8cff652cf0
- dataset: corel5k
  method: svmk
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    width: 0.32
    C: 10.0
  search: 3559e2f14e62
- dataset: corel5k
  method: svmk
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    width: 0.32
    C: 10.0
  search: 10847d8c2737
- dataset: corel5k
  method: 2pknn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    decay: 50.0
    balance: 0.0
    k: 5
  search: 003c09e7435b
- dataset: corel5k
  method: 2pknn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    decay: 50.0
    balance: 0.0
    k: 3
  search: c80a1afc586e
- dataset: corel5k
  method: 2pknn
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    decay: 50.0
    balance: 0.0
    k: 4
  search: c4821ff0cdd9
- dataset: corel5k
  method: rmsl
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    mu: 100.0
    gamma: 1.0
    lambda: 1.0
    p: 1.6
    q: 1.0
  search: b25fec04b5c9
- dataset: corel5k
  method: rmsl
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 1
  tuned_on: validation
  params:
    mu: 100.0
    gamma: 1.0
    lambda: 1.0
    p: 1.7
    q: 1.0
  search: 35f1942ac035
- dataset: corel5k
  method: rmsl
  views: DenseSift
  labeled_per_class: all
  seeds:
  - 2
  tuned_on: validation
  params:
    mu: 100.0
    gamma: 1.0
    lambda: 1.0
    p: 1.6
    q: 1.0
  search: 0f6fb85fb058
- dataset: corel5k
  method: rkml
  views: DenseSift+DenseHue+Lab+Rgb
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    width: 0.32
    k: 5
    delta: 0.12
    semantic_rank: 100.0
  search: 58be10c35ddf
- dataset: corel5k
  method: euclid
  views: DenseSift+DenseHue+Lab+Rgb
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    k: 1
  search: 0665c1bfa038
- dataset: corel5k
  method: tagprop_d
  views: DenseSift+DenseHue+Lab+Rgb
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    k: 200
  search: 9f73caa7b2f7
- dataset: corel5k
  method: tagprop_sigma
  views: DenseSift+DenseHue+Lab+Rgb
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    k: 1000
  search: 1c100312ccec
- dataset: corel5k
  method: 2pknn
  views: DenseSift+DenseHue+Lab+Rgb
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    decay: 10.0
    balance: 1.0
    k: 5
  search: c22e3410203f
- dataset: corel5k
  method: balanced_ridge
  views: DenseSift+DenseHue+Lab+Rgb
  labeled_per_class: all
  seeds:
  - 0
  tuned_on: validation
  params:
    width: 1.0
    alpha: 0.3
    balance: 2.0
    power: 0.5
  search: f4d526b31a29
