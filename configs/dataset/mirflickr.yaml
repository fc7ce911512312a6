name: mirflickr
published_as: mirflickr
path: ${data_dir}/mirflickr.h5
make: |-
  rmsl-data get mirflickr --out {path}
  With --photos 3500 it makes a random sample, in a fraction of the time.
  It needs the networks extra. In a clone, this installs that first:
  make get DATASET=mirflickr ARGS="--out {path}"
get:
  importer: mirflickr
  authors: Huiskes and Lew, Leiden University (MIR 2008)
  terms: >-
    each photo is its Flickr user's, under a Creative Commons licence. Cite the paper;
    see https://press.liacs.nl/mirflickr/
  train: 15000
  test: 10000
  sample: 3500
  views: [LLC, FK, vgg16_fc6, vgg16_fc7]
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
views: [LLC, FK, vgg16_fc6, vgg16_fc7, FC6, FC7]
tuned_on: mirflickr
# What equal searches found, with a budget of 40, for each method, pair of views and number of labels.
chosen:
- {method: rmsl, views: LLC+FK, labeled_per_class: 3, params: {mu: 1, gamma: 100, lambda: 10, p: 0.1, q: 1.9}}
- {method: rmsl, views: LLC+FK, labeled_per_class: 5, params: {mu: 100, gamma: 1e6, lambda: 1, p: 1.5, q: 1.9}}
- {method: rmsl, views: LLC+FK, labeled_per_class: 10, params: {mu: 1e6, gamma: 1, lambda: 1, p: 1.9, q: 1}}
- {method: rmsl, views: LLC+FK, labeled_per_class: 15, params: {mu: 100, gamma: 1, lambda: 1, p: 1, q: 1}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 3, params: {mu: 3000, gamma: 0.5, width: 0.5, k: 10, p: 1}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 5, params: {mu: 0.3, gamma: 2, width: 4, k: 10, p: 2}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 10, params: {mu: 3000, gamma: 0.1, width: 1, k: 7, p: 2}}
- {method: rmsl_kernel, views: LLC+FK, labeled_per_class: 15, params: {mu: 300, gamma: 0.5, width: 2, k: 10, p: 2}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 3, params: {mu: 0.0001, gamma: 100, p: 0.15}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 5, params: {mu: 1.0e-06, gamma: 100, p: 0.5}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 10, params: {mu: 1e6, gamma: 1, p: 1.7}}
- {method: rmsl_s, views: LLC+FK, labeled_per_class: 15, params: {mu: 74, gamma: 1, p: 1.2}}
- {method: sfss, views: LLC+FK, labeled_per_class: 3, params: {mu: 100, gamma: 100}}
- {method: sfss, views: LLC+FK, labeled_per_class: 5, params: {mu: 1e6, gamma: 1e6}}
- {method: sfss, views: LLC+FK, labeled_per_class: 10, params: {mu: 100, gamma: 100}}
- {method: sfss, views: LLC+FK, labeled_per_class: 15, params: {mu: 32, gamma: 100}}
- {method: sfss, views: LLC+FK, labeled_per_class: 3, params: {mu: 100, gamma: 100, fusion: late}}
- {method: sfss, views: LLC+FK, labeled_per_class: 5, params: {mu: 1e6, gamma: 1e6, fusion: late}}
- {method: sfss, views: LLC+FK, labeled_per_class: 10, params: {mu: 100, gamma: 100, fusion: late}}
- {method: sfss, views: LLC+FK, labeled_per_class: 15, params: {mu: 100, gamma: 100, fusion: late}}
- {method: fme, views: LLC+FK, labeled_per_class: 3, params: {mu: 100000, gamma: 1}}
- {method: fme, views: LLC+FK, labeled_per_class: 5, params: {mu: 1.0e-06, gamma: 100}}
- {method: fme, views: LLC+FK, labeled_per_class: 10, params: {mu: 1e6, gamma: 1.4}}
- {method: fme, views: LLC+FK, labeled_per_class: 15, params: {mu: 30, gamma: 14}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 3, params: {epsilon: 1, alpha: 2}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 5, params: {epsilon: 100, alpha: 1}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 10, params: {epsilon: 0.01, alpha: 10000}}
- {method: cca_ls, views: LLC+FK, labeled_per_class: 15, params: {epsilon: 0.01, alpha: 1e6}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 3, params: {epsilon: 0.032, C: 1.0e-06}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 5, params: {epsilon: 1, C: 1.0e-06}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 10, params: {epsilon: 100, C: 100}}
- {method: cca_svm, views: LLC+FK, labeled_per_class: 15, params: {epsilon: 0.032, C: 1.0e-06}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 3, params: {lambda: 1, alpha: 1}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 5, params: {lambda: 1, alpha: 1.0e-06}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 10, params: {lambda: 0.01, alpha: 32}}
- {method: mvssdr_ls, views: LLC+FK, labeled_per_class: 15, params: {lambda: 1.0e-06, alpha: 1.0e-06}}
- {method: ridge, views: LLC+FK, labeled_per_class: 3, params: {alpha: 2}}
- {method: ridge, views: LLC+FK, labeled_per_class: 5, params: {alpha: 100}}
- {method: ridge, views: LLC+FK, labeled_per_class: 10, params: {alpha: 4}}
- {method: ridge, views: LLC+FK, labeled_per_class: 15, params: {alpha: 7.1}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 3, params: {width: 1.7, alpha: 0.3}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 5, params: {width: 1, alpha: 10}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 10, params: {width: 1, alpha: 0.03}}
- {method: kernel_ridge, views: LLC+FK, labeled_per_class: 15, params: {width: 0.5, alpha: 1}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 3, params: {k: 30, alpha: 0.71}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 5, params: {k: 7, alpha: 0.65}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 10, params: {k: 30, alpha: 0.71}}
- {method: label_spreading, views: LLC+FK, labeled_per_class: 15, params: {k: 30, alpha: 0.3}}
- {method: rkml, views: LLC+FK, labeled_per_class: 3, params: {width: 0.32, k: 100, delta: 0.12, semantic_rank: 100}}
- {method: rkml, views: LLC+FK, labeled_per_class: 5, params: {width: 0.32, k: 50, delta: 1.2, semantic_rank: 100}}
- {method: rkml, views: LLC+FK, labeled_per_class: 10, params: {width: 1, k: 300, delta: 1.2, semantic_rank: 100}}
- {method: rkml, views: LLC+FK, labeled_per_class: 15, params: {width: 0.32, k: 300, delta: 0.12, semantic_rank: 100}}
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1e6, gamma: 1, lambda: 1, p: 1.5, q: 1}}
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 1e6, gamma: 1, lambda: 1e6, p: 1.2, q: 1.9}}
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100, gamma: 1, lambda: 1, p: 1, q: 1}}
- {method: rmsl, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 1e6, gamma: 1, lambda: 1, p: 1, q: 1}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 30, gamma: 0.71, width: 4, k: 30, p: 2}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 3, gamma: 2, width: 2, k: 7, p: 2}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 300, gamma: 0.5, width: 2, k: 5, p: 2}}
- {method: rmsl_kernel, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 0.3, gamma: 2, width: 2, k: 7, p: 2}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1e6, gamma: 1.2, p: 0.71}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 10000, gamma: 1, p: 1}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100, gamma: 1, p: 0.5}}
- {method: rmsl_s, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 1e6, gamma: 1, p: 1}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1e6, gamma: 1e6}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 100, gamma: 100}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100, gamma: 100}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 100, gamma: 100}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1e6, gamma: 1e6, fusion: late}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 100, gamma: 100, fusion: late}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 100, gamma: 100, fusion: late}}
- {method: sfss, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 100, gamma: 100, fusion: late}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {mu: 1e6, gamma: 14}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {mu: 1e6, gamma: 1.4}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {mu: 1e6, gamma: 1.4}}
- {method: fme, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {mu: 30, gamma: 14}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {epsilon: 10, alpha: 1}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {epsilon: 1, alpha: 1.4}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {epsilon: 0.01, alpha: 10000}}
- {method: cca_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {epsilon: 0.01, alpha: 10000}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {epsilon: 100, C: 0.01}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {epsilon: 100, C: 10}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {epsilon: 0.01, C: 0.0001}}
- {method: cca_svm, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {epsilon: 0.01, C: 0.0001}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {lambda: 1e6, alpha: 100}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {lambda: 1.0e-06, alpha: 100}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {lambda: 10, alpha: 1}}
- {method: mvssdr_ls, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {lambda: 1, alpha: 1}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {alpha: 11}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {alpha: 1.4}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {alpha: 3.2}}
- {method: ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {alpha: 5}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {width: 4, alpha: 0.3}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {width: 2.4, alpha: 0.3}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {width: 1, alpha: 0.3}}
- {method: kernel_ridge, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {width: 4, alpha: 1}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {k: 30, alpha: 0.75}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {k: 27, alpha: 0.39}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {k: 30, alpha: 0.3}}
- {method: label_spreading, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {k: 18, alpha: 0.5}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 3, params: {width: auto, k: 20, delta: 0.12, semantic_rank: 100}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 5, params: {width: 1, k: 100, delta: 0.38, semantic_rank: 100}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 10, params: {width: 1, k: 300, delta: 0.12, semantic_rank: 100}}
- {method: rkml, views: vgg16_fc6+vgg16_fc7, labeled_per_class: 15, params: {width: 0.57, k: 300, delta: 0.12, semantic_rank: 100}}
# Other groups of the views above take the values for 15 labels per class.
params:
  rmsl: {mu: 100, gamma: 1, lambda: 1, p: 1, q: 1}
  rmsl_kernel: {mu: 300, gamma: 0.5, width: 2, k: 10, p: 2}
  rmsl_s: {mu: 74, gamma: 1, p: 1.2}
  sfss: {mu: 32, gamma: 100}
  fme: {mu: 30, gamma: 14}
  cca_ls: {epsilon: 0.01, alpha: 1e6}
  cca_svm: {epsilon: 0.032, C: 1.0e-06}
  mvssdr_ls: {lambda: 1.0e-06, alpha: 1.0e-06}
  ridge: {alpha: 7.1}
  kernel_ridge: {width: 0.5, alpha: 1}
  label_spreading: {k: 30, alpha: 0.3}
  rkml: {width: 0.32, k: 300, delta: 0.12, semantic_rank: 100}
network_params:
  rmsl: {mu: 1e6, gamma: 1, lambda: 1, p: 1, q: 1}
  rmsl_kernel: {mu: 0.3, gamma: 2, width: 2, k: 7, p: 2}
  rmsl_s: {mu: 1e6, gamma: 1, p: 1}
  sfss: {mu: 100, gamma: 100}
  fme: {mu: 30, gamma: 14}
  cca_ls: {epsilon: 0.01, alpha: 10000}
  cca_svm: {epsilon: 0.01, C: 0.0001}
  mvssdr_ls: {lambda: 1, alpha: 1}
  ridge: {alpha: 5}
  kernel_ridge: {width: 4, alpha: 1}
  label_spreading: {k: 18, alpha: 0.5}
  rkml: {width: 0.57, k: 300, delta: 0.12, semantic_rank: 100}
params_from: >-
  equal searches, one on LLC+FK and one on VGG-16's layers, with a budget of 40, on validation folds
  at 15 labels per class
