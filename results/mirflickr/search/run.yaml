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
out: results/mirflickr/search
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
  tuned-methods:
    kind: table
    title: All methods after equal searches
    caption: 'lf: late fusion. Other methods for one view get the views side by side.'
    protocol: rmsl
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
      tune:
        mode: validation
        per: count
        budget: 40
    base:
      pair: 0
    rows:
      variants:
      - label: RMSL
        method: rmsl
      - label: RMSL-kernel
        method: rmsl_kernel
      - label: RMSL-s
        method: rmsl_s
      - label: SFSS
        method: sfss
      - label: SFSS (lf)
        method: sfss
        params:
          fusion: late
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
      - label: Ridge
        method: ridge
      - label: Kernel ridge
        method: kernel_ridge
      - label: Label spreading
        method: label_spreading
      - label: RKML
        method: rkml
    columns:
      setting: labeled_per_class
      label: '{} per class'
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
  params:
    rmsl:
      mu: 1000000.0
      gamma: 10
      lambda: 1
      p: 1
      q: 1
    rmsl_kernel:
      mu: 3000
      gamma: 2
      width: 0.71
      k: 10
      p: 2
    rmsl_s:
      mu: 1000000.0
      gamma: 14
      p: 1
    sfss:
      mu: 1000000.0
      gamma: 1000000.0
    fme:
      mu: 100000
      gamma: 14
    cca_ls:
      epsilon: 1
      alpha: 14
    cca_svm:
      epsilon: 0.1
      C: 0.01
    mvssdr_ls:
      lambda: 0.0001
      alpha: 100
    ridge:
      alpha: 7.9
    kernel_ridge:
      width: 1
      alpha: 10
    label_spreading:
      k: 30
      alpha: 0.98
    rkml:
      width: 0.57
      k: 500
      delta: 1.2
      semantic_rank: 100
  network_params:
    rmsl:
      mu: 1000000.0
      gamma: 1
      lambda: 100
      p: 1.5
      q: 1.9
    rmsl_kernel:
      mu: 0.3
      gamma: 1.4
      width: 4
      k: 10
      p: 2
    rmsl_s:
      mu: 1000000.0
      gamma: 1.2
      p: 1
    sfss:
      mu: 1000000.0
      gamma: 1000000.0
    fme:
      mu: 1000
      gamma: 1
    cca_ls:
      epsilon: 1
      alpha: 14
    cca_svm:
      epsilon: 0.032
      C: 0.0001
    mvssdr_ls:
      lambda: 100000
      alpha: 100
    ridge:
      alpha: 8.8
    kernel_ridge:
      width: 2
      alpha: 1
    label_spreading:
      k: 28
      alpha: 0.59
    rkml:
      width: auto
      k: 500
      delta: 0.12
      semantic_rank: 100
  tuned_on: mirflickr
  params_from: equal searches, one on LLC+FK and one on VGG-16's layers, with a budget of 40, on validation folds at 3 and 15 labels per class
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
