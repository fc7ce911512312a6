format_version: 1
data_dir: data
datasets: null
methods: null
params: {}
allow_labels_in_views: false
allow_twins: false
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
single_positive: false
scored_on: test
measure: map
against: null
notes: null
average: false
quoted: null
tune:
  mode: none
  measure: map
  folds: 3
  max_folds: null
  budget: null
  race: true
  per: cell
  views: null
  labeled_per_class: null
jobs: 2
store: results/store
store_gb: 4
rerun: false
out: results/mirflickr/paper
overwrite: false
save: []
protocols:
  rmsl:
    datasets:
    - nuswide
    - mirflickr
    - iaprtc12
    with:
      tune:
        per: count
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
  table2:
    kind: table
    title: 'Table II: RMSL and SFSS on single views and on pairs'
    caption: 'ef: early fusion; lf: late fusion. l × c: l labelled images for each of the c classes.'
    protocol: rmsl
    datasets:
    - mirflickr
    dataset_in: file
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
    panels:
      methods:
      - rmsl
      - sfss
    rows:
      setting: labeled_per_class
      label: '{} × c'
    columns:
      views: singles_and_pairs
    row_label: Labelled
    compare: row_across_panels
    published: true
    convergence: true
  table4:
    kind: table
    title: 'Table IV: every combination of views'
    protocol: rmsl
    dataset_in: row
    with:
      labeled_per_class: 15
    panels:
      views: sizes
    rows:
      methods:
      - rmsl
    columns:
      views: combinations
    compare: row_across_panels
    published: true
  figure6:
    kind: lines
    title: 'Figure 6: all methods against the number of labels, on the last pair of views'
    protocol: rmsl
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
    base:
      pair: -1
    rows:
      methods:
      - rmsl
      - rmsl_kernel
      - rmsl_s
      - sfss
      - fme
      - cca_ls
      - cca_svm
      - mvssdr_ls
      - taylorboost
      - ridge
      - kernel_ridge
      - label_spreading
      - rkml
    columns:
      setting: labeled_per_class
    column_label: Labelled images per class
    published: true
  claims:
    kind: claims
    title: The claims of the RMSL paper
    protocol: rmsl
    dataset_in: file
    claims:
    - says: RMSL beats SFSS on the first pair of views
      rule:
        test: beats
      with:
        labeled_per_class:
        - 1
        - 3
        - 5
        - 10
        - 15
      base:
        pair: 0
      rows:
        variants:
        - label: RMSL
          method: rmsl
        - label: SFSS (ef)
          method: sfss
          params:
            fusion: early
        - label: SFSS (lf)
          method: sfss
          params:
            fusion: late
      columns:
        setting: labeled_per_class
    - says: RMSL beats SFSS on the last pair of views
      rule:
        test: beats
      with:
        labeled_per_class:
        - 1
        - 3
        - 5
        - 10
        - 15
      base:
        pair: -1
      rows:
        variants:
        - label: RMSL
          method: rmsl
        - label: SFSS (ef)
          method: sfss
          params:
            fusion: early
        - label: SFSS (lf)
          method: sfss
          params:
            fusion: late
      columns:
        setting: labeled_per_class
    - says: RMSL beats the paper's other baselines
      rule:
        test: beats
      with:
        labeled_per_class:
        - 1
        - 3
        - 5
        - 10
        - 15
      base:
        pair: 0
      rows:
        variants:
        - label: RMSL
          method: rmsl
        - label: FME
          method: fme
        - label: CCA-LS
          method: cca_ls
        - label: CCA-SVM
          method: cca_svm
        - label: MVSSDR-LS
          method: mvssdr_ls
        - label: TaylorBoost
          method: taylorboost
      columns:
        setting: labeled_per_class
    - says: Two views beat one
      rule:
        test: beats
        rows: '*+*'
        over: its own views
        needs: two views
      with:
        labeled_per_class:
        - 1
        - 3
        - 5
        - 10
        - 15
      base:
        method: rmsl
      rows:
        views: singles_and_pairs
      columns:
        setting: labeled_per_class
    - says: Unlabelled images help, at 3 labels per class
      rule:
        test: beats
        needs: more than 400 training images
      base:
        method: rmsl
        pair: 0
        with:
          labeled_per_class: 3
      rows:
        variants:
        - label: The whole training set
        - label: 400 training images
          with:
            n_train: 400
    - says: Large μ and γ are best
      rule:
        test: beats
        rows: μ = 1e6*
        any: true
      base:
        method: rmsl
        pair: 0
        params:
          lambda: 1
          p: 1
          q: 1
      rows:
        variants:
        - label: μ = 1e6, γ = 1e4
          params:
            mu: 1000000.0
            gamma: 10000.0
        - label: μ = 1e6, γ = 100
          params:
            mu: 1000000.0
            gamma: 100.0
        - label: μ = 100, γ = 1
          params:
            mu: 100.0
            gamma: 1
        - label: μ = 1, γ = 1
          params:
            mu: 1
            gamma: 1
        - label: μ = 1, γ = 0.01
          params:
            mu: 1
            gamma: 0.01
        - label: μ = 1e-4, γ = 1e-4
          params:
            mu: 0.0001
            gamma: 0.0001
    - says: A large λ collapses, with Algorithm 1
      rule:
        test: beats
        margin: 10
        relative: true
      base:
        method: rmsl
        pair: 0
        vary:
          solver: paper
      rows:
        variants:
        - label: λ = 0.01
          vary:
            lambda: 0.01
        - label: λ = 1e6
          vary:
            lambda: 1000000.0
    - says: A large λ collapses, with the joint solver
      rule:
        test: beats
        margin: 10
        relative: true
      base:
        method: rmsl
        pair: 0
      rows:
        variants:
        - label: λ = 0.01
          vary:
            lambda: 0.01
        - label: λ = 1e6
          vary:
            lambda: 1000000.0
    - says: Network features beat hand-crafted ones
      rule:
        test: beats
        rows: 'network: *'
        over: 'hand-crafted: *'
        needs: a network view and a hand-crafted one
      with:
        labeled_per_class:
        - 1
        - 3
        - 5
        - 10
        - 15
      base:
        method: rmsl
      rows:
        views: kinds
      columns:
        setting: labeled_per_class
    - says: A few iterations suffice, with Algorithm 1
      rule:
        test: converges
        rows: Algorithm 1
        iterations: 10
        margin: 1
      base:
        method: rmsl
        pair: 0
        params:
          mu: 1
          gamma: 1
          lambda: 1
          p: 1
          q: 1
      rows:
        variants:
        - label: Joint solver
        - label: Algorithm 1
          vary:
            solver: paper
    - says: A few iterations suffice, with the joint solver
      rule:
        test: converges
        rows: Joint solver
        iterations: 10
        margin: 1
      base:
        method: rmsl
        pair: 0
        params:
          mu: 1
          gamma: 1
          lambda: 1
          p: 1
          q: 1
      rows:
        variants:
        - label: Joint solver
        - label: Algorithm 1
          vary:
            solver: paper
dataset:
  name: mirflickr
  published_as: mirflickr
  path: data/mirflickr.h5
  make: 'rmsl-data get mirflickr --out {path}

    With --photos 3500 it makes a random sample, in a fraction of the time.

    It needs the networks extra. In a clone, this installs that first:

    make get DATASET=mirflickr ARGS="--out {path}"'
  get:
    importer: mirflickr
    authors: Huiskes and Lew, Leiden University (MIR 2008)
    terms: each photo is its Flickr user's, under a Creative Commons licence. Cite the paper; see https://press.liacs.nl/mirflickr/
    train: 15000
    test: 10000
    sample: 3500
    views:
    - LLC
    - FK
    - vgg16_fc6
    - vgg16_fc7
    downloads:
    - name: mirflickr25k_annotations_v080.zip
      holds: the labels, from their authors
      urls:
      - https://press.liacs.nl/mirflickr/mirflickr25k.v3b/mirflickr25k_annotations_v080.zip
      - http://press.liacs.nl/mirflickr/mirflickr25k.v3b/mirflickr25k_annotations_v080.zip
      bytes: 207220
      checksum: md5:aa0138c79892b1b670184d142380948f
    - name: mirflickr25k.zip
      holds: the photos, from the dataset's authors
      urls:
      - https://press.liacs.nl/mirflickr/mirflickr25k.v3b/mirflickr25k.zip
      - http://press.liacs.nl/mirflickr/mirflickr25k.v3b/mirflickr25k.zip
      bytes: 3069184257
      checksum: md5:a23d0a8564ee84cda5622a6c2f947785
  views:
  - LLC
  - FK
  - vgg16_fc6
  - vgg16_fc7
  - FC6
  - FC7
  tuned_on: mirflickr
  chosen:
  - method: rmsl
    views: LLC+FK
    labeled_per_class: 3
    params:
      mu: 1
      gamma: 100
      lambda: 10
      p: 0.1
      q: 1.9
  - method: rmsl
    views: LLC+FK
    labeled_per_class: 5
    params:
      mu: 100
      gamma: 1000000.0
      lambda: 1
      p: 1.5
      q: 1.9
  - method: rmsl
    views: LLC+FK
    labeled_per_class: 10
    params:
      mu: 1000000.0
      gamma: 1
      lambda: 1
      p: 1.9
      q: 1
  - method: rmsl
    views: LLC+FK
    labeled_per_class: 15
    params:
      mu: 100
      gamma: 1
      lambda: 1
      p: 1
      q: 1
  - method: rmsl_kernel
    views: LLC+FK
    labeled_per_class: 3
    params:
      mu: 3000
      gamma: 0.5
      width: 0.5
      k: 10
      p: 1
  - method: rmsl_kernel
    views: LLC+FK
    labeled_per_class: 5
    params:
      mu: 0.3
      gamma: 2
      width: 4
      k: 10
      p: 2
  - method: rmsl_kernel
    views: LLC+FK
    labeled_per_class: 10
    params:
      mu: 3000
      gamma: 0.1
      width: 1
      k: 7
      p: 2
  - method: rmsl_kernel
    views: LLC+FK
    labeled_per_class: 15
    params:
      mu: 300
      gamma: 0.5
      width: 2
      k: 10
      p: 2
  - method: rmsl_s
    views: LLC+FK
    labeled_per_class: 3
    params:
      mu: 0.0001
      gamma: 100
      p: 0.15
  - method: rmsl_s
    views: LLC+FK
    labeled_per_class: 5
    params:
      mu: 1.0e-06
      gamma: 100
      p: 0.5
  - method: rmsl_s
    views: LLC+FK
    labeled_per_class: 10
    params:
      mu: 1000000.0
      gamma: 1
      p: 1.7
  - method: rmsl_s
    views: LLC+FK
    labeled_per_class: 15
    params:
      mu: 74
      gamma: 1
      p: 1.2
  - method: sfss
    views: LLC+FK
    labeled_per_class: 3
    params:
      mu: 100
      gamma: 100
  - method: sfss
    views: LLC+FK
    labeled_per_class: 5
    params:
      mu: 1000000.0
      gamma: 1000000.0
  - method: sfss
    views: LLC+FK
    labeled_per_class: 10
    params:
      mu: 100
      gamma: 100
  - method: sfss
    views: LLC+FK
    labeled_per_class: 15
    params:
      mu: 32
      gamma: 100
  - method: sfss
    views: LLC+FK
    labeled_per_class: 3
    params:
      mu: 100
      gamma: 100
      fusion: late
  - method: sfss
    views: LLC+FK
    labeled_per_class: 5
    params:
      mu: 1000000.0
      gamma: 1000000.0
      fusion: late
  - method: sfss
    views: LLC+FK
    labeled_per_class: 10
    params:
      mu: 100
      gamma: 100
      fusion: late
  - method: sfss
    views: LLC+FK
    labeled_per_class: 15
    params:
      mu: 100
      gamma: 100
      fusion: late
  - method: fme
    views: LLC+FK
    labeled_per_class: 3
    params:
      mu: 100000
      gamma: 1
  - method: fme
    views: LLC+FK
    labeled_per_class: 5
    params:
      mu: 1.0e-06
      gamma: 100
  - method: fme
    views: LLC+FK
    labeled_per_class: 10
    params:
      mu: 1000000.0
      gamma: 1.4
  - method: fme
    views: LLC+FK
    labeled_per_class: 15
    params:
      mu: 30
      gamma: 14
  - method: cca_ls
    views: LLC+FK
    labeled_per_class: 3
    params:
      epsilon: 1
      alpha: 2
  - method: cca_ls
    views: LLC+FK
    labeled_per_class: 5
    params:
      epsilon: 100
      alpha: 1
  - method: cca_ls
    views: LLC+FK
    labeled_per_class: 10
    params:
      epsilon: 0.01
      alpha: 10000
  - method: cca_ls
    views: LLC+FK
    labeled_per_class: 15
    params:
      epsilon: 0.01
      alpha: 1000000.0
  - method: cca_svm
    views: LLC+FK
    labeled_per_class: 3
    params:
      epsilon: 0.032
      C: 1.0e-06
  - method: cca_svm
    views: LLC+FK
    labeled_per_class: 5
    params:
      epsilon: 1
      C: 1.0e-06
  - method: cca_svm
    views: LLC+FK
    labeled_per_class: 10
    params:
      epsilon: 100
      C: 100
  - method: cca_svm
    views: LLC+FK
    labeled_per_class: 15
    params:
      epsilon: 0.032
      C: 1.0e-06
  - method: mvssdr_ls
    views: LLC+FK
    labeled_per_class: 3
    params:
      lambda: 1
      alpha: 1
  - method: mvssdr_ls
    views: LLC+FK
    labeled_per_class: 5
    params:
      lambda: 1
      alpha: 1.0e-06
  - method: mvssdr_ls
    views: LLC+FK
    labeled_per_class: 10
    params:
      lambda: 0.01
      alpha: 32
  - method: mvssdr_ls
    views: LLC+FK
    labeled_per_class: 15
    params:
      lambda: 1.0e-06
      alpha: 1.0e-06
  - method: ridge
    views: LLC+FK
    labeled_per_class: 3
    params:
      alpha: 2
  - method: ridge
    views: LLC+FK
    labeled_per_class: 5
    params:
      alpha: 100
  - method: ridge
    views: LLC+FK
    labeled_per_class: 10
    params:
      alpha: 4
  - method: ridge
    views: LLC+FK
    labeled_per_class: 15
    params:
      alpha: 7.1
  - method: kernel_ridge
    views: LLC+FK
    labeled_per_class: 3
    params:
      width: 1.7
      alpha: 0.3
  - method: kernel_ridge
    views: LLC+FK
    labeled_per_class: 5
    params:
      width: 1
      alpha: 10
  - method: kernel_ridge
    views: LLC+FK
    labeled_per_class: 10
    params:
      width: 1
      alpha: 0.03
  - method: kernel_ridge
    views: LLC+FK
    labeled_per_class: 15
    params:
      width: 0.5
      alpha: 1
  - method: label_spreading
    views: LLC+FK
    labeled_per_class: 3
    params:
      k: 30
      alpha: 0.71
  - method: label_spreading
    views: LLC+FK
    labeled_per_class: 5
    params:
      k: 7
      alpha: 0.65
  - method: label_spreading
    views: LLC+FK
    labeled_per_class: 10
    params:
      k: 30
      alpha: 0.71
  - method: label_spreading
    views: LLC+FK
    labeled_per_class: 15
    params:
      k: 30
      alpha: 0.3
  - method: rkml
    views: LLC+FK
    labeled_per_class: 3
    params:
      width: 0.32
      k: 100
      delta: 0.12
      semantic_rank: 100
  - method: rkml
    views: LLC+FK
    labeled_per_class: 5
    params:
      width: 0.32
      k: 50
      delta: 1.2
      semantic_rank: 100
  - method: rkml
    views: LLC+FK
    labeled_per_class: 10
    params:
      width: 1
      k: 300
      delta: 1.2
      semantic_rank: 100
  - method: rkml
    views: LLC+FK
    labeled_per_class: 15
    params:
      width: 0.32
      k: 300
      delta: 0.12
      semantic_rank: 100
  - method: rmsl
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      mu: 1000000.0
      gamma: 1
      lambda: 1
      p: 1.5
      q: 1
  - method: rmsl
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      mu: 1000000.0
      gamma: 1
      lambda: 1000000.0
      p: 1.2
      q: 1.9
  - method: rmsl
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      mu: 100
      gamma: 1
      lambda: 1
      p: 1
      q: 1
  - method: rmsl
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      mu: 1000000.0
      gamma: 1
      lambda: 1
      p: 1
      q: 1
  - method: rmsl_kernel
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      mu: 30
      gamma: 0.71
      width: 4
      k: 30
      p: 2
  - method: rmsl_kernel
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      mu: 3
      gamma: 2
      width: 2
      k: 7
      p: 2
  - method: rmsl_kernel
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      mu: 300
      gamma: 0.5
      width: 2
      k: 5
      p: 2
  - method: rmsl_kernel
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      mu: 0.3
      gamma: 2
      width: 2
      k: 7
      p: 2
  - method: rmsl_s
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      mu: 1000000.0
      gamma: 1.2
      p: 0.71
  - method: rmsl_s
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      mu: 10000
      gamma: 1
      p: 1
  - method: rmsl_s
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      mu: 100
      gamma: 1
      p: 0.5
  - method: rmsl_s
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      mu: 1000000.0
      gamma: 1
      p: 1
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      mu: 1000000.0
      gamma: 1000000.0
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      mu: 100
      gamma: 100
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      mu: 100
      gamma: 100
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      mu: 100
      gamma: 100
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      mu: 1000000.0
      gamma: 1000000.0
      fusion: late
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      mu: 100
      gamma: 100
      fusion: late
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      mu: 100
      gamma: 100
      fusion: late
  - method: sfss
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      mu: 100
      gamma: 100
      fusion: late
  - method: fme
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      mu: 1000000.0
      gamma: 14
  - method: fme
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      mu: 1000000.0
      gamma: 1.4
  - method: fme
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      mu: 1000000.0
      gamma: 1.4
  - method: fme
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      mu: 30
      gamma: 14
  - method: cca_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      epsilon: 10
      alpha: 1
  - method: cca_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      epsilon: 1
      alpha: 1.4
  - method: cca_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      epsilon: 0.01
      alpha: 10000
  - method: cca_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      epsilon: 0.01
      alpha: 10000
  - method: cca_svm
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      epsilon: 100
      C: 0.01
  - method: cca_svm
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      epsilon: 100
      C: 10
  - method: cca_svm
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      epsilon: 0.01
      C: 0.0001
  - method: cca_svm
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      epsilon: 0.01
      C: 0.0001
  - method: mvssdr_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      lambda: 1000000.0
      alpha: 100
  - method: mvssdr_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      lambda: 1.0e-06
      alpha: 100
  - method: mvssdr_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      lambda: 10
      alpha: 1
  - method: mvssdr_ls
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      lambda: 1
      alpha: 1
  - method: ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      alpha: 11
  - method: ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      alpha: 1.4
  - method: ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      alpha: 3.2
  - method: ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      alpha: 5
  - method: kernel_ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      width: 4
      alpha: 0.3
  - method: kernel_ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      width: 2.4
      alpha: 0.3
  - method: kernel_ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      width: 1
      alpha: 0.3
  - method: kernel_ridge
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      width: 4
      alpha: 1
  - method: label_spreading
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      k: 30
      alpha: 0.75
  - method: label_spreading
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      k: 27
      alpha: 0.39
  - method: label_spreading
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      k: 30
      alpha: 0.3
  - method: label_spreading
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      k: 18
      alpha: 0.5
  - method: rkml
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 3
    params:
      width: auto
      k: 20
      delta: 0.12
      semantic_rank: 100
  - method: rkml
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 5
    params:
      width: 1
      k: 100
      delta: 0.38
      semantic_rank: 100
  - method: rkml
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 10
    params:
      width: 1
      k: 300
      delta: 0.12
      semantic_rank: 100
  - method: rkml
    views: vgg16_fc6+vgg16_fc7
    labeled_per_class: 15
    params:
      width: 0.57
      k: 300
      delta: 0.12
      semantic_rank: 100
  params:
    rmsl:
      mu: 100
      gamma: 1
      lambda: 1
      p: 1
      q: 1
    rmsl_kernel:
      mu: 300
      gamma: 0.5
      width: 2
      k: 10
      p: 2
    rmsl_s:
      mu: 74
      gamma: 1
      p: 1.2
    sfss:
      mu: 32
      gamma: 100
    fme:
      mu: 30
      gamma: 14
    cca_ls:
      epsilon: 0.01
      alpha: 1000000.0
    cca_svm:
      epsilon: 0.032
      C: 1.0e-06
    mvssdr_ls:
      lambda: 1.0e-06
      alpha: 1.0e-06
    ridge:
      alpha: 7.1
    kernel_ridge:
      width: 0.5
      alpha: 1
    label_spreading:
      k: 30
      alpha: 0.3
    rkml:
      width: 0.32
      k: 300
      delta: 0.12
      semantic_rank: 100
  network_params:
    rmsl:
      mu: 1000000.0
      gamma: 1
      lambda: 1
      p: 1
      q: 1
    rmsl_kernel:
      mu: 0.3
      gamma: 2
      width: 2
      k: 7
      p: 2
    rmsl_s:
      mu: 1000000.0
      gamma: 1
      p: 1
    sfss:
      mu: 100
      gamma: 100
    fme:
      mu: 30
      gamma: 14
    cca_ls:
      epsilon: 0.01
      alpha: 10000
    cca_svm:
      epsilon: 0.01
      C: 0.0001
    mvssdr_ls:
      lambda: 1
      alpha: 1
    ridge:
      alpha: 5
    kernel_ridge:
      width: 4
      alpha: 1
    label_spreading:
      k: 18
      alpha: 0.5
    rkml:
      width: 0.57
      k: 300
      delta: 0.12
      semantic_rank: 100
  params_from: equal searches, one on LLC+FK and one on VGG-16's layers, with a budget of 40, on validation folds at 15 labels per class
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
  rough:
    tol: 0.01
  no_effect:
  - of:
    - lambda
    - q
    when:
      n_views: 1
  - of:
    - q
    when:
      lambda: 0
  - of:
    - mu
    - lambda
    - q
    when:
      all_labeled: true
pinned:
- dataset
- experiment
- jobs
- out
chosen: []
