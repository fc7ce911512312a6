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
out: results/mirflickr/search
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
  tuned-methods:
    kind: table
    title: All methods after one search each
    protocol: rmsl
    with:
      labeled_per_class:
      - 1
      - 5
      - 15
      tune:
        mode: validation
        per: dataset
        budget: 40
        labeled_per_class:
        - 3
        - 15
    base:
      pair: 0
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
      label: '{} per class'
dataset:
  name: mirflickr
  published_as: mirflickr
  path: data/mirflickr.h5
  make: 'rmsl-data import mirflickr mirflickr25k.zip mirflickr25k_annotations_v080.zip
    --views LLC,FK --out {path}

    The two downloads (3.1 GB and 0.2 MB): https://press.liacs.nl/mirflickr/mirdownload.html

    The views take an hour or so of one core, divided among the cores, and 1 GB. For
    a fifth of

    that, add --first 5000. The photos are needed for every view.'
  views:
  - LLC
  - FK
  params:
    rmsl:
      mu: 100
      gamma: 1
      lambda: 0.1
      p: 1
      q: 0.2
    rmsl_kernel:
      mu: 3000
      gamma: 1.4
      width: 1.4
      k: 17
      p: 2
    rmsl_s:
      mu: 63
      gamma: 1.1
      p: 0.75
    sfss:
      mu: 2.8
      gamma: 7.9
    fme:
      mu: 92
      gamma: 32
    cca_ls:
      epsilon: 0.016
      alpha: 1000000.0
    cca_svm:
      epsilon: 0.016
      C: 1.3e-05
    mvssdr_ls:
      lambda: 4.6
      alpha: 1.0e-06
    ridge:
      alpha: 7.5
    kernel_ridge:
      width: 3.8
      alpha: 1
    label_spreading:
      k: 26
      alpha: 0.5
    rkml:
      width: 0.37
      k: 300
      delta: 0.0095
      semantic_rank: 100
  params_from: one search each, with a budget of 100, on validation folds at 15 labels
    per class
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
chosen: []
pinned:
- dataset
- experiment
- out
