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
chosen:
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.9}, params: {alpha: 0.00032}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 6.442524908998166, search: 2cf67d6da2cf, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.8}, params: {alpha: 0.0095}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.349087572998542, search: f948bddcb85a, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.7}, params: {alpha: 0.003}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.964656254000147, search: 1cfc5bbb9c0f, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.6}, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.103854110004249, search: 7f9e33a5b6cc, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.5}, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.304230336999353, search: 18165491dfa6, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.4}, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.271704591999878, search: ec62b8a4abf7, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.3}, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.462212933997762, search: 98cad92711b8, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.2}, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.682975141003226, search: 9b16792b60fe, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.1}, params: {alpha: 0.003}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 6.804094544995678, search: 794a0c74e167, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.9}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.297829688993261, search: 1b9a517a9bf4, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.8}, params: {alpha: 0.055}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.4052487579992885, search: 33be6e4389a0, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.7}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.648866746000749, search: 23db88971eb4, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.6}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.7403473780022978, search: 7c1346a618e2, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.5}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.6473203089999515, search: ed0215f84921, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.4}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.9921361059959963, search: 64e2686c3d4a, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.3}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.8699250990030123, search: d41554fb05ec, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.2}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.817855116998544, search: c21eabb14bc4, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {missing_labels: 0.1}, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.127308809000169, search: 4e5351e51aad, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.9}, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.5491963509994093, search: 2edd9ea88c36, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.8}, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.6546455350016913, search: 8b684cb0135d, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.7}, params: {width: 2.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.339796967003167, search: aa617e1e139f, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.6}, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.9826607060012975, search: b4955f4ba412, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.5}, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.6608436119968246, search: 02f08f3f9109, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.4}, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 2.241096441999616, search: 0be293eca856, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.3}, params: {width: 1.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.2150441959984164, search: c22c01ef7b23, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.2}, params: {width: 1.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.2409418509996613, search: 4824a6ccab50, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.1}, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.4405017390017747, search: 8066db0cdaa8, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.9}, params: {alpha: 2.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.322996981995857, search: e0c6f681704e, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.8}, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.8907377610039475, search: 9e6639e6fa33, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.7}, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.523499172997617, search: 0c927e53d74e, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.6}, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 6.554811221999444, search: 407d63280dfa, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.5}, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 6.579861014001835, search: 0f8f10283eab, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.4}, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.870363969997015, search: 6bc348f52a86, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.3}, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.731852608999361, search: 1f7b2ca7894d, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.2}, params: {alpha: 2.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.485311506000471, search: b7a38b3393bd, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {missing_labels: 0.1}, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.647237741999561, search: 8543d1629baa, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.9}, params: {k: 50}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.6696807279977293, search: 241ba69182bf, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.8}, params: {k: 50}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.6514493260001473, search: 8ccf54c118ce, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.7}, params: {k: 15}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.9350933820014689, search: c609a6ebd7dc, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.6}, params: {k: 20}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.6994420299979538, search: 2f30c55530bc, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.5}, params: {k: 20}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.1505370430004405, search: 531f427fbcca, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.4}, params: {k: 30}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.8115255339989744, search: 98b0ef1a00b3, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.3}, params: {k: 20}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.831424553000943, search: b475d5137ae4, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.2}, params: {k: 15}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.1990612170011445, search: 8c1a24d8166f, searched_with: {data: b11cde96304f, code: ''}}
- {method: ml_knn, views: siglip, labeled_per_class: all, with: {missing_labels: 0.1}, params: {k: 20}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 0.7412935060037853, search: 118f3dfd09c6, searched_with: {data: b11cde96304f, code: ''}}
- {method: rmsl, views: siglip, labeled_per_class: all, params: {mu: 100.0, gamma: 1.0, p: 1.9}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 2.205520011995759, search: 5cbe13a40934, searched_with: {data: b11cde96304f, code: ''}}
- {method: rmsl, views: siglip, labeled_per_class: all, with: {single_positive: true}, params: {mu: 100.0, gamma: 1.0, p: 1.9}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 2.136779288998696, search: 1fde85d19381, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, params: {width: 1.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.000251271999332, search: 7ccbe3a2b21d, searched_with: {data: b11cde96304f, code: ''}}
- {method: kernel_ridge, views: siglip, labeled_per_class: all, with: {single_positive: true}, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 1.1419475269976829, search: f197e955a5ca, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, params: {alpha: 1.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.225228719998086, search: 9ebc600adb4b, searched_with: {data: b11cde96304f, code: ''}}
- {method: ridge, views: siglip, labeled_per_class: all, with: {single_positive: true}, params: {alpha: 2.0}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 6.418016474998694, search: d6ce0b34c7f1, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.869898236001973, search: 91e89482fc37, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {single_positive: true}, params: {alpha: 0.1}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 7.337920895001844, search: 771dedeeca58, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, params: {alpha: 0.0095}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 6.303375232999315, search: e9b11032b14d, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {single_positive: true}, params: {alpha: 0.0095}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 8.457487251999737, search: 5a6970a1d826, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, params: {alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 2.849927758003105, search: f500d490462d, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {single_positive: true}, params: {alpha: 0.3}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 3.55824205800036, search: 0ef0a7547abb, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, params: {alpha: 0.03}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 4.7644109269986075, search: 9e46b6c2343d, searched_with: {data: b11cde96304f, code: ''}}
- {method: linear_probe, views: siglip, labeled_per_class: all, with: {single_positive: true}, params: {alpha: 0.055}, tuned_on: validation, dataset: voc2007-val-sample, seeds: [0], candidates: 10, race: true, seconds: 5.915092257001561, search: 6bd362bfba29, searched_with: {data: b11cde96304f, code: ''}}
