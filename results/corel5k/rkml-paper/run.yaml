format_version: 1
data_dir: data
datasets: null
methods: null
params: {}
views: all
scaling: auto
labeled_per_class: 5
labeled_fraction: null
n_train: 2000
top_classes: null
split: dataset
test_fraction: 0.1
validation_fraction: 0
missing_views: 0
missing_labels: 0
seeds: 3
label_noise: 0
noise_kind: flip
scored_on: test
measure: map
against: null
tune:
  mode: none
  measure: map
  folds: 3
  max_folds: null
  budget: null
  per: cell
  views: null
  labeled_per_class: null
jobs: 1
store: results/store
store_gb: 4
rerun: false
out: null
save: []
protocols:
  rmsl:
    datasets:
    - nuswide
    - mirflickr
    - iaprtc12
    with:
      tune:
        views: pairs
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
  incomplete:
    datasets:
    - corel5k
    with:
      labeled_per_class: all
      n_train: all
      top_classes: all
      split: random
      test_fraction: 0.15
      validation_fraction: 0.15
      missing_views: 0.5
      missing_labels: 0.5
      seeds: 10
      tune:
        measure: label_ranking_ap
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
  rkml-claims:
    kind: claims
    title: The claims of the RKML paper
    protocol: rkml
    dataset_in: file
    claims:
    - says: The kernel helps
      rule:
        test: beats
      rows:
        variants:
        - label: RKML
          method: rkml
        - label: RLML
          method: rlml
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: Real-valued similarity beats binary constraints
      rule:
        test: beats
      rows:
        variants:
        - label: RKML
          method: rkml
        - label: RKMLH
          method: rkmlh
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: RKML beats the non-linear metrics
      rule:
        test: beats
      rows:
        variants:
        - label: RKML
          method: rkml
        - label: Euclid
          method: euclid
        - label: DBoost
          method: dboost
        - label: BoostM
          method: boostm
        - label: KBoost
          method: kboost
        - label: KPCA
          method: kpca
        - label: GDA
          method: gda
        - label: KDCA
          method: kdca
        - label: KLFDA
          method: klfda
        - label: KITML
          method: kitml
        - label: MLKR
          method: mlkr
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: RKML beats the linear metrics
      rule:
        test: beats
      rows:
        variants:
        - label: RKML
          method: rkml
        - label: RCA
          method: rca
        - label: DCA
          method: dca
        - label: LMNN
          method: lmnn
        - label: LFDA
          method: lfda
        - label: ITML
          method: itml
        - label: pRCA
          method: prca
        - label: LDML
          method: ldml
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: RKML beats the annotation models
      rule:
        test: beats
      rows:
        variants:
        - label: RKML
          method: rkml
        - label: Pop
          method: pop
        - label: TP-R
          method: tagprop_r
        - label: TP-D
          method: tagprop_d
        - label: tRel
          method: trel
        - label: SVML
          method: svml
        - label: SVMK
          method: svmk
        - label: 2PKNN
          method: 2pknn
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: Test precision first rises with the rank
      rule:
        test: beats
      base:
        method: rkml
        measure: ap_at_1
        vary:
          delta: 0
          n_landmarks: null
      rows:
        param: rank
        values:
        - 0.1
        - 0.01
        label: r/n = {}
    - says: Test precision then saturates
      rule:
        test: alike
        margin: 5
        relative: true
      base:
        method: rkml
        measure: ap_at_1
        vary:
          delta: 0
          n_landmarks: null
      rows:
        param: rank
        values:
        - 0.3
        - 0.45
        - 0.6
        label: r/n = {}
    - says: Training precision goes on rising
      rule:
        test: beats
      base:
        method: rkml
        measure: ap_at_1
        scored_on: train
        vary:
          delta: 0
          n_landmarks: null
      rows:
        param: rank
        values:
        - 0.6
        - 0.3
        label: r/n = {}
    - says: RKML is insensitive to m′
      rule:
        test: alike
        margin: 5
        relative: true
      base:
        method: rkml
      rows:
        param: semantic_rank
        values:
        - 0.38
        - 0.2
        - 0.6
        - 0.99
        label: m′/m = {}
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: RKML is insensitive to the number of Nyström samples
      rule:
        test: alike
        margin: 5
        relative: true
      base:
        method: rkml
      rows:
        param: n_landmarks
        values:
        - 5000
        - 2000
        - 1000
        label: '{} samples'
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: Tag weightings perform alike
      rule:
        test: alike
        margin: 5
        relative: true
      base:
        method: rkml
      rows:
        param: weighting
        values:
        - log-entropy
        - binary-binary
        - binary-normal
        - cosine
        - tf-idf
        - log-idf
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
    - says: Ways of making binary constraints perform alike in LMNN
      rule:
        test: alike
        margin: 5
        relative: true
      base:
        method: lmnn
      rows:
        variants:
        - label: Tag topics
          params:
            constraints: topics
        - label: Class labels
          params:
            constraints: classes
        - label: Tag hierarchy
          params:
            constraints: hierarchy
        - label: Tags and features
          params:
            constraints: joint
        - label: Shared tags
          params:
            constraints: shared_tags
      columns:
        measure: ap_at_{}
        values:
        - 1
        - 4
        - 7
        - 10
dataset:
  name: corel5k
  published_as: corel5k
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
  mu: 100.0
  gamma: 1.0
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
- tune.mode
chosen: []
