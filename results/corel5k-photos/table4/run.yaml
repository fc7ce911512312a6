format_version: 1
data_dir: data
datasets: null
methods: null
params: {}
views: LLC+FK+resnet50+dinov2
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
dataset:
  name: corel5k-photos
  path: data/corel5k-photos.h5
  make: rmsl-data extract PHOTOS --tags tags.csv --views LLC,FK,resnet50,dinov2 --out
    {path}
  views:
  - LLC
  - FK
  - resnet50
  - dinov2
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
- views
chosen: []
