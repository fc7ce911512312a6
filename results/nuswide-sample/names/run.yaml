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
  names-table:
    kind: table
    title: Class names as labels, with SigLIP, whose training photos may include Flickr's
    protocol: rmsl
    with:
      labeled_per_class:
      - 0
      - 1
      - 3
      - 5
      - 10
      - 15
      views: siglip
    rows:
      variants:
      - label: RMSL-auto
        method: rmsl_auto
      - label: RMSL-auto without names
        method: rmsl_auto
        params:
          names: false
      - label: Zero-shot
        method: zero_shot
      - label: LP++
        method: lp_plus_plus
      - label: Kernel ridge
        method: kernel_ridge
    columns:
      setting: labeled_per_class
    column_label: Labelled images per class
  names:
    kind: lines
    title: Class names as labels, with SigLIP, whose training photos may include Flickr's
    protocol: rmsl
    with:
      labeled_per_class:
      - 0
      - 1
      - 3
      - 5
      - 10
      - 15
      views: siglip
    rows:
      variants:
      - label: RMSL-auto
        method: rmsl_auto
      - label: RMSL-auto without names
        method: rmsl_auto
        params:
          names: false
      - label: Zero-shot
        method: zero_shot
      - label: LP++
        method: lp_plus_plus
      - label: Kernel ridge
        method: kernel_ridge
    columns:
      setting: labeled_per_class
    column_label: Labelled images per class
dataset:
  name: nuswide-sample
  path: data/nuswide-sample.h5
  make: 'rmsl-data import nuswide NUS-WIDE.zip ImageList.zip Flickr --views LLC,FK,vgg16_fc6,vgg16_fc7
    --out {path}

    For the downloads, see docs/datasets.md.'
  views:
  - LLC
  - FK
  - vgg16_fc6
  - vgg16_fc7
  - resnet50
  - dinov2
  params:
    rmsl:
      mu: 1000000.0
      gamma: 1
      lambda: 1000000.0
      p: 1.5
      q: 1
    sfss:
      mu: 32
      gamma: 100
  network_params:
    rmsl:
      mu: 1000000.0
      gamma: 1
      lambda: 100
      p: 1.9
      q: 1
    sfss:
      mu: 100
      gamma: 100
  params_from: equal searches, one on LLC+FK and one on VGG-16's layers, with a budget
    of 40, on validation folds at 3 and 15 labels per class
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
chosen: []
