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
chosen:
- {method: rmsl, views: LLC+FK, labeled_per_class: 3, params: {mu: 1.0, gamma: 100.0, lambda: 10.0, p: 0.1, q: 1.9}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 111.43852209601027, search: a89261ba8bd9, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl, views: LLC+FK, labeled_per_class: 5, params: {mu: 100.0, gamma: 1000000.0, lambda: 1.0, p: 1.5, q: 1.9}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 54.44648044099722, search: c14b017ee497, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl, views: LLC+FK, labeled_per_class: 10, params: {mu: 1000000.0, gamma: 1.0, lambda: 1.0, p: 1.9, q: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 29.55043457300053, search: dda74b15a2fb, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl, views: LLC+FK, labeled_per_class: 15, params: {mu: 100.0, gamma: 1.0, lambda: 1.0, p: 1.0, q: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 29.779044343005808, search: 54f04798b600, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 3, params: {mu: 3000.0, gamma: 0.5, width: 0.5, k: 10, p: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 40.51745135800502, search: b44779b14c23, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 5, params: {mu: 0.3, gamma: 2.0, width: 4.0, k: 10, p: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 40.90266968299511, search: f043f6a8fb44, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 10, params: {mu: 3000.0, gamma: 0.1, width: 1.0, k: 7, p: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 21.15665568700024, search: f470b5f9dd1a, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 15, params: {mu: 300.0, gamma: 0.5, width: 2.0, k: 10, p: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 17.97232410898323, search: 82371f8c5901, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 3, params: {mu: 0.0001, gamma: 100.0, p: 0.15}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 62.4776504190022, search: 54f924c9a15a, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 5, params: {mu: 1.0e-06, gamma: 100.0, p: 0.5}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 50.61845472800269, search: 4ee7d77cfdd1, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 10, params: {mu: 1000000.0, gamma: 1.0, p: 1.7}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 14.475506668997696, search: 8d4bcd5e0d1d, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 15, params: {mu: 74.0, gamma: 1.0, p: 1.2}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 15.56375701900106, search: d75f9cdb920e, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 3, params: {mu: 100.0, gamma: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 37.351271476001784, search: 9bea3a78d4e5, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 5, params: {mu: 1000000.0, gamma: 1000000.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 29.87319531900357, search: 5fab7ea10f7e, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 10, params: {mu: 100.0, gamma: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 22.387755226987792, search: e7ae38ba3fed, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 15, params: {mu: 32.0, gamma: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 21.47080956300306, search: d7ba7ef90839, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 3, params: {mu: 100.0, gamma: 100.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 53.368290263991184, search: d0b5c61c9d73, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 5, params: {mu: 1000000.0, gamma: 1000000.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 47.10009628799071, search: 5fbda84d30a5, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 10, params: {mu: 100.0, gamma: 100.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 24.257685352005865, search: 37712d8c7ea3, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: sfss, views: LLC+FK, labeled_per_class: 15, params: {mu: 100.0, gamma: 100.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 24.43789393600673, search: 4b2b1c8af271, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: fme, views: LLC+FK, labeled_per_class: 3, params: {mu: 100000.0, gamma: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 26.94921438000074, search: ee7e7f2dc315, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: fme, views: LLC+FK, labeled_per_class: 5, params: {mu: 1.0e-06, gamma: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 27.47653254800207, search: b412549838aa, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: fme, views: LLC+FK, labeled_per_class: 10, params: {mu: 1000000.0, gamma: 1.4}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 12.476174229002936, search: 7d53fefde938, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: fme, views: LLC+FK, labeled_per_class: 15, params: {mu: 30.0, gamma: 14.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 12.223443728997154, search: 08d8d60c3028, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 3, params: {epsilon: 1.0, alpha: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 1.3029280179989655, search: 81800c02e007, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 5, params: {epsilon: 100.0, alpha: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 1.8971311450050052, search: 116aa732365e, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 10, params: {epsilon: 0.01, alpha: 10000.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 1.8302964130089094, search: 2282d6d7698a, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 15, params: {epsilon: 0.01, alpha: 1000000.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 2.7455225299872836, search: 31bd21d2ecf6, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 3, params: {epsilon: 0.032, C: 1.0e-06}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 6.599452544999622, search: f30c5bd84914, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 5, params: {epsilon: 1.0, C: 1.0e-06}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 9.785460907996821, search: 04c294970383, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 10, params: {epsilon: 100.0, C: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 4.708486890003769, search: 2b4e4b0a9fe9, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 15, params: {epsilon: 0.032, C: 1.0e-06}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 11.833831819003535, search: 4753cd57e1c0, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 3, params: {lambda: 1.0, alpha: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 54.704742788998374, search: 9f535720a713, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 5, params: {lambda: 1.0, alpha: 1.0e-06}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 62.87352586299858, search: 1fa06a4dd0b8, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 10, params: {lambda: 0.01, alpha: 32.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 33.99211291100437, search: b99b27de57a7, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 15, params: {lambda: 1.0e-06, alpha: 1.0e-06}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 23.613422748987432, search: 8500209c4109, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: ridge, views: LLC+FK, labeled_per_class: 3, params: {alpha: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 21, race: true, seconds: 0.6854442419944462, search: 7e6daffc5956, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: ridge, views: LLC+FK, labeled_per_class: 5, params: {alpha: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 26, race: true, seconds: 0.8659857780057791, search: eac9399bf1e2, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: ridge, views: LLC+FK, labeled_per_class: 10, params: {alpha: 4.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 23, race: true, seconds: 0.5501791780079657, search: 2fac68055dae, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: ridge, views: LLC+FK, labeled_per_class: 15, params: {alpha: 7.1}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 24, race: true, seconds: 0.6702639499853831, search: 4fe6ed3d3dab, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 3, params: {width: 1.7, alpha: 0.3}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.5947305500048969, search: 416cffc5c3fd, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 5, params: {width: 1.0, alpha: 10.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.5310252709987253, search: e1df36ef11f4, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 10, params: {width: 1.0, alpha: 0.03}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.24840556499293598, search: 34ede210db6c, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 15, params: {width: 0.5, alpha: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.3929197210109123, search: 338bf13e8aa2, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 3, params: {k: 30, alpha: 0.71}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 25.861157030010872, search: b14fa475f833, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 5, params: {k: 7, alpha: 0.65}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 23.8944996229975, search: e74968950035, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 10, params: {k: 30, alpha: 0.71}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 12.821893821013873, search: 12ea0a9f7d31, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 15, params: {k: 30, alpha: 0.3}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 9.230485063999367, search: 0afa677a6b3e, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rkml, views: LLC+FK, labeled_per_class: 3, params: {width: 0.32, k: 100, delta: 0.12, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.7714770120001049, search: 26c8266380e1, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rkml, views: LLC+FK, labeled_per_class: 5, params: {width: 0.32, k: 50, delta: 1.2, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.7539994459830268, search: 4f8937dd8269, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rkml, views: LLC+FK, labeled_per_class: 10, params: {width: 1.0, k: 300, delta: 1.2, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.4525199249983416, search: d7cbffeac63e, searched_with: {data: d01bd7b558b2, code: ''}}
- {method: rkml, views: LLC+FK, labeled_per_class: 15, params: {width: 0.32, k: 300, delta: 0.12, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.6644471360104944, search: 73baaa987d8b, searched_with: {data: d01bd7b558b2, code: ''}}
