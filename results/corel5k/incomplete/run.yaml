format_version: 1
data_dir: data
datasets: null
methods:
- rmsl_auto
- kernel_ridge
- ridge
- pop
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
jobs: auto
store: results/store
store_gb: 4
rerun: false
out: null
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
  incomplete:
    kind: table
    title: Absent views and unknown tags
    caption: AP is each image's average precision over its ranked tags, and AUC is pooled.
    protocol: incomplete
    dataset_in: file
    rows:
      methods:
      - rmsl_auto
      - rmsl_kernel
      - rmsl
      - kernel_ridge
      - ridge
      - label_spreading
      - pop
    columns:
      variants:
      - label: AP
        measure: label_ranking_ap
      - label: 1-HL
        measure: one_minus_hamming_loss
      - label: 1-RL
        measure: one_minus_ranking_loss
      - label: AUC
        measure: pooled_auc
      - label: 1-OE
        measure: one_minus_one_error
      - label: 1-Cov
        measure: one_minus_coverage
    value_label: Measures
    cited: true
  incomplete-views:
    kind: lines
    title: AP against the share of absent views
    protocol: incomplete
    dataset_in: file
    with:
      seeds: 3
      measure: label_ranking_ap
    base:
      with:
        split: random
    rows:
      methods:
      - rmsl_auto
      - rmsl_kernel
      - rmsl
      - kernel_ridge
      - ridge
      - label_spreading
      - pop
    columns:
      setting: missing_views
      values:
      - 0
      - 0.3
      - 0.5
      - 0.7
    column_label: Share of images that lack each view
  incomplete-labels:
    kind: lines
    title: AP against the share of unknown tags
    protocol: incomplete
    dataset_in: file
    with:
      seeds: 3
      measure: label_ranking_ap
    base:
      with:
        split: random
    rows:
      methods:
      - rmsl_auto
      - rmsl_kernel
      - rmsl
      - kernel_ridge
      - ridge
      - label_spreading
      - pop
    columns:
      setting: missing_labels
      values:
      - 0
      - 0.3
      - 0.5
      - 0.7
    column_label: Share of training labels that are hidden
dataset:
  name: corel5k
  published_as: corel5k
  path: data/corel5k.h5
  make: rmsl-data import inria corel5k.20091111.tar.bz2 --out {path}  (or, from .mat files, rmsl-data import arrays FOLDER --out {path})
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
- methods
chosen: []
