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
# What one search for each method found, on LLC+FK and on vgg16_fc6+vgg16_fc7.
# They apply to the views above only.
params:
  rmsl: {mu: 1e6, gamma: 10, lambda: 1, p: 1, q: 1}
  rmsl_kernel: {mu: 3000, gamma: 2, width: 0.71, k: 10, p: 2}
  rmsl_s: {mu: 1e6, gamma: 14, p: 1}
  sfss: {mu: 1e6, gamma: 1e6}
  fme: {mu: 100000, gamma: 14}
  cca_ls: {epsilon: 1, alpha: 14}
  cca_svm: {epsilon: 0.1, C: 0.01}
  mvssdr_ls: {lambda: 0.0001, alpha: 100}
  ridge: {alpha: 7.9}
  kernel_ridge: {width: 1, alpha: 10}
  label_spreading: {k: 30, alpha: 0.98}
  rkml: {width: 0.57, k: 500, delta: 1.2, semantic_rank: 100}
network_params:
  rmsl: {mu: 1e6, gamma: 1, lambda: 100, p: 1.5, q: 1.9}
  rmsl_kernel: {mu: 0.3, gamma: 1.4, width: 4, k: 10, p: 2}
  rmsl_s: {mu: 1e6, gamma: 1.2, p: 1}
  sfss: {mu: 1e6, gamma: 1e6}
  fme: {mu: 1000, gamma: 1}
  cca_ls: {epsilon: 1, alpha: 14}
  cca_svm: {epsilon: 0.032, C: 0.0001}
  mvssdr_ls: {lambda: 100000, alpha: 100}
  ridge: {alpha: 8.8}
  kernel_ridge: {width: 2, alpha: 1}
  label_spreading: {k: 28, alpha: 0.59}
  rkml: {width: auto, k: 500, delta: 0.12, semantic_rank: 100}
tuned_on: mirflickr
params_from: >-
  equal searches, one on LLC+FK and one on VGG-16's layers, with a budget of 40, on validation folds
  at 3 and 15 labels per class
