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
chosen:
- {method: lp_plus_plus, views: siglip, labeled_per_class: 2, params: {steps: 10, name_weight: 2000.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.34741133699935745, search: ff7a8fb8367d, searched_with: {data: b11cde96304f, code: ''}}
- {method: lp_plus_plus, views: siglip, labeled_per_class: 4, params: {steps: 100, name_weight: 2000.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.8351655879987447, search: cf5b1c857fb3, searched_with: {data: b11cde96304f, code: ''}}
- {method: lp_plus_plus, views: siglip, labeled_per_class: 8, params: {steps: 100, name_weight: 2000.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 2.3645718830020996, search: e4c2626b4b09, searched_with: {data: b11cde96304f, code: ''}}
- {method: lp_plus_plus, views: siglip, labeled_per_class: 16, params: {steps: 100, name_weight: 4000.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.254028202999507, search: d7b3e97158f2, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: 2, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.11017416899903765, search: badf9d821af9, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: 4, params: {alpha: 0.003}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.240848036000898, search: 5816f6576655, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: 8, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.2334688190030647, search: 391cbc28eac7, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: 16, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.4387042360003761, search: a2bc0a9aa4d1, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: 2, params: {alpha: 2.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.0789329680001174, search: be5c53982945, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: 4, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.08539434200247342, search: ad321cf90abe, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: 8, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.11185461000422947, search: 61de6c5900e5, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: 16, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.10287513300681894, search: b6546d7d8c58, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: 2, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.06513415699828329, search: df8ed77a6619, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: 4, params: {width: 1.0, alpha: 0.001}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.09966012399854662, search: 5a3420399990, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: 8, params: {width: 2.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.11863774100311275, search: 61558727d5cc, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: 16, params: {width: 2.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.13310996499876637, search: 7fea811e4cf0, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: 2, params: {k: 1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.055493556998953864, search: 07e0758a933a, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: 4, params: {k: 2}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.09836995400200976, search: 5bc47c2caff2, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: 8, params: {k: 3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.12417662700408982, search: d15cdd03469f, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: 16, params: {k: 7}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.15514168299978337, search: d6da9d3aee7f, searched_with: {data: b11cde96304f, code: ''}}
