format_version: 1
data_dir: data
datasets: null
methods: null
params: {}
allow_labels_in_views: false
allow_twins: false
views: vgg16_fc6+vgg16_fc7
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
out: results/mirflickr/search-vgg16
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
- views
chosen:
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1000000.0, gamma: 1.0, lambda: 1.0, p: 1.5, q: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 31.15090465398498, search: b7d6ff44b770, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 1000000.0, gamma: 1.0, lambda: 1000000.0, p: 1.2, q: 1.9}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 51.68640984299418, search: 000e67c0c752, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100.0, gamma: 1.0, lambda: 1.0, p: 1.0, q: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 30.05687042698628, search: 3b2dc57fd636, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 1000000.0, gamma: 1.0, lambda: 1.0, p: 1.0, q: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 19.179647110999213, search: 12474b519488, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 30.0, gamma: 0.71, width: 4.0, k: 30, p: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 24.535960529989097, search: 9ee34697891c, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 3.0, gamma: 2.0, width: 2.0, k: 7, p: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 17.915904001014496, search: 40606cdad466, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 300.0, gamma: 0.5, width: 2.0, k: 5, p: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 15.811966138997377, search: 688ae4023ac2, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 0.3, gamma: 2.0, width: 2.0, k: 7, p: 2.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 15.322245119998115, search: 4bdb962dfff0, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1000000.0, gamma: 1.2, p: 0.71}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 17.62768709599186, search: c38f564b5529, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 10000.0, gamma: 1.0, p: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 15.761288941008388, search: f5156a0a08b1, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100.0, gamma: 1.0, p: 0.5}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 17.104249462008738, search: 61bd5f1ff9c7, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 1000000.0, gamma: 1.0, p: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 12.714270030019179, search: 9c06f27967a2, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1000000.0, gamma: 1000000.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 14.637840584000514, search: f2e486861a07, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 100.0, gamma: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 14.32677351500206, search: 371ca00bb3a1, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100.0, gamma: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 13.596580037006788, search: bffebde6cf29, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 100.0, gamma: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 12.902854439002112, search: f5b1ab23e465, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1000000.0, gamma: 1000000.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 18.910750858005485, search: 9c54c8dbde7d, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 100.0, gamma: 100.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 18.39347257798363, search: 4cee1677218d, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100.0, gamma: 100.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 16.688445614019656, search: 8fb5bba1840d, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 100.0, gamma: 100.0, fusion: late}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 17.13465830900168, search: ad5c883d796d, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1000000.0, gamma: 14.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 11.718127534995801, search: fa02e40494ea, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 1000000.0, gamma: 1.4}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 12.17617457999404, search: 3f0c47d8108e, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 1000000.0, gamma: 1.4}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 10.79830678899998, search: 02dae065a840, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 30.0, gamma: 14.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 10.814112783011296, search: f62762eaf066, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {epsilon: 10.0, alpha: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.4672040889854543, search: 874dcf69af67, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {epsilon: 1.0, alpha: 1.4}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.7211495700030355, search: ee73f3270687, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {epsilon: 0.01, alpha: 10000.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 1.2545945029814902, search: 604b9eddd54c, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {epsilon: 0.01, alpha: 10000.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 1.794216789998245, search: 7ec81e3f4314, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {epsilon: 100.0, C: 0.01}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 1.9501170910007204, search: 2331c977c0fb, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {epsilon: 100.0, C: 10.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 3.1928417190047185, search: 1d150a11b148, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {epsilon: 0.01, C: 0.0001}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 4.9614598309981375, search: c2cd46959b9f, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {epsilon: 0.01, C: 0.0001}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 7.855121869002687, search: 7e3752f7c482, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {lambda: 1000000.0, alpha: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 33.747592225992776, search: 7c7ac790eb94, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {lambda: 1.0e-06, alpha: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 25.628524146004565, search: d75e813d362c, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {lambda: 10.0, alpha: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 26.07088236299751, search: c2a4c1a1e54d, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {lambda: 1.0, alpha: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 22.180550056003995, search: c8684eccdf15, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {alpha: 11.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 22, race: true, seconds: 0.3623800939949433, search: 42d8b565c46d, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {alpha: 1.4}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 19, race: true, seconds: 0.3130438580028567, search: bd8d75d804e0, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {alpha: 3.2}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 23, race: true, seconds: 0.4601029019922862, search: f93d30c5af0a, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {alpha: 5.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 24, race: true, seconds: 0.512520428017524, search: 417729b475f3, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {width: 4.0, alpha: 0.3}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.17089649299668963, search: 9b9fe8d94a96, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {width: 2.4, alpha: 0.3}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.22894293699027912, search: ad57c7a08d8b, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {width: 1.0, alpha: 0.3}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.2325279880042217, search: e5d97b1122c5, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {width: 4.0, alpha: 1.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.3905093059911451, search: 0f6e2b84182c, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {k: 30, alpha: 0.75}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 11.613235573006023, search: d5c9eea4f388, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {k: 27, alpha: 0.39}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 11.221492086997387, search: 4aeace582d8a, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {k: 30, alpha: 0.3}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 9.559323428984499, search: 1b8c2120843e, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {k: 18, alpha: 0.5}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 10.018593898996187, search: 945607b205f9, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {width: auto, k: 20, delta: 0.12, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.2674898729983397, search: 70fcc39bb4d4, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {width: 1.0, k: 100, delta: 0.38, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.3397316489936202, search: 5191fc75c713, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {width: 1.0, k: 300, delta: 0.12, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.369786644980195, search: 184a5c8e55a7, searched_with: {data: 30fa3d19dcab, code: ''}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {width: 0.57, k: 300, delta: 0.12, semantic_rank: 100.0}, tuned_on: validation, dataset: mirflickr, seeds: [0], candidates: 40, race: true, seconds: 0.5215834969931166, search: 22d18b2785bd, searched_with: {data: 30fa3d19dcab, code: ''}}
