format_version: 1
data_dir: data
datasets:
- voc2007-val-sample
methods: null
params:
  rmsl_auto:
    regions: false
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
  mode: validation
  measure: map
  folds: 3
  max_folds: null
  budget: 10
  race: true
  per: count
  views: null
  labeled_per_class: null
jobs: 1
store: results/store
store_gb: 4
rerun: false
out: results/voc2007-val-sample/partial-labels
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
  known-labels:
    kind: table
    title: A share of the training labels is known
    with:
      labeled_per_class: all
      tune:
        mode: validation
        per: count
    rows:
      variants:
      - label: RMSL-auto
        method: rmsl_auto
      - label: Linear probe, BCE
        method: linear_probe
      - label: Linear probe, asymmetric
        method: linear_probe
        params:
          loss: asymmetric
      - label: Kernel ridge
        method: kernel_ridge
      - label: Ridge
        method: ridge
      - label: ML-kNN
        method: ml_knn
    columns:
      variants:
      - label: 10%
        with:
          missing_labels: 0.9
      - label: 20%
        with:
          missing_labels: 0.8
      - label: 30%
        with:
          missing_labels: 0.7
      - label: 40%
        with:
          missing_labels: 0.6
      - label: 50%
        with:
          missing_labels: 0.5
      - label: 60%
        with:
          missing_labels: 0.4
      - label: 70%
        with:
          missing_labels: 0.3
      - label: 80%
        with:
          missing_labels: 0.2
      - label: 90%
        with:
          missing_labels: 0.1
    average: true
  single-positive:
    kind: table
    title: A single positive label for each image
    with:
      labeled_per_class: all
    rows:
      variants:
      - label: RMSL-auto
        method: rmsl_auto
      - label: RMSL
        method: rmsl
      - label: Kernel ridge
        method: kernel_ridge
      - label: Ridge
        method: ridge
      - label: Linear probe, BCE
        method: linear_probe
      - label: Linear probe, WAN
        method: linear_probe
        params:
          loss: weak_negatives
      - label: Linear probe, AN-LS
        method: linear_probe
        params:
          loss: label_smoothing
      - label: Linear probe, EM
        method: linear_probe
        params:
          loss: entropy
    columns:
      variants:
      - label: All tags
      - label: One tag
        with:
          single_positive: true
dataset:
  name: digits
  builtin: true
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
- datasets
- experiment
- jobs
- out
- params.rmsl_auto.regions
- tune.budget
- tune.mode
- tune.per
chosen: []
