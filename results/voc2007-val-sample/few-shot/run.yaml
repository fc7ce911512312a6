format_version: 1
data_dir: data
datasets:
- voc2007-val-sample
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
  budget: 10
  race: true
  per: cell
  views: null
  labeled_per_class: null
jobs: 1
store: results/store
store_gb: 4
rerun: false
out: results/voc2007-val-sample/few-shot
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
  few-shot-voc2007:
    kind: table
    title: Few labelled images for each class
    with:
      labeled_per_class:
      - 0
      - 1
      - 2
      - 4
      - 8
      - 16
      top_classes: all
      tune:
        mode: validation
        per: count
    columns:
      setting: labeled_per_class
    column_label: Labelled images per class
    rows:
      variants:
      - label: RMSL-auto
        method: rmsl_auto
      - label: RMSL-auto without regions
        method: rmsl_auto
        params:
          regions: false
      - label: Zero-shot
        method: zero_shot
      - label: LP++
        method: lp_plus_plus
      - label: Linear probe
        method: linear_probe
      - label: Ridge
        method: ridge
      - label: Kernel ridge
        method: kernel_ridge
      - label: ML-kNN
        method: ml_knn
    quoted:
    - label: CLIP ViT-B/16
      source: Miller et al., CVPR 2025, with OpenAI's CLIP on all test photos of VOC 2007, and difficult objects as negative
      values:
      - 79.9
      - null
      - null
      - null
      - null
      - null
    - label: SPARC ViT-B/16
      source: Miller et al., CVPR 2025, with OpenAI's CLIP on all test photos of VOC 2007, and difficult objects as negative
      values:
      - 88.7
      - null
      - null
      - null
      - null
      - null
    - label: TaI-DPT ResNet-50
      source: Miller et al., CVPR 2025, with OpenAI's CLIP on all test photos of VOC 2007, and difficult objects as negative
      values:
      - 88.5
      - null
      - null
      - null
      - null
      - null
    - label: TagCLIP ViT-B/16
      source: Miller et al., CVPR 2025, with OpenAI's CLIP on all test photos of VOC 2007, and difficult objects as negative
      values:
      - 91.7
      - null
      - null
      - null
      - null
      - null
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
- tune.budget
chosen: []
