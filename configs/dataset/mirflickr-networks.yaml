name: mirflickr-networks
published_as: mirflickr
path: ${data_dir}/mirflickr-networks.h5
make: |-
  rmsl-data import mirflickr mirflickr25k.zip mirflickr25k_annotations_v080.zip --first 5000 --views resnet50,dinov2 --out {path}
  rmsl-data extract mirflickr25k.zip --views LLC,FK --like data/mirflickr.h5 --out {path}
  rmsl-data get mirflickr makes data/mirflickr.h5, and keeps the two archives in data/downloads.
views: [LLC, FK, resnet50, dinov2]
# What one search for each method found. They apply to the views above only.
params:
  rmsl: {mu: 1e6, gamma: 1, lambda: 1, p: 1.9, q: 1}
  rmsl_kernel: {mu: 3000, gamma: 0.33, width: 1.4, k: 10, p: 2}
  rmsl_s: {mu: 1e6, gamma: 1, p: 1.7}
  sfss: {mu: 100, gamma: 100}
  fme: {mu: 1e6, gamma: 1}
  cca_ls: {epsilon: 1, alpha: 2}
  cca_svm: {epsilon: 0.01, C: 0.001}
  mvssdr_ls: {lambda: 1, alpha: 100}
  ridge: {alpha: 2.3}
  kernel_ridge: {width: 2.8, alpha: 0.3}
  label_spreading: {k: 26, alpha: 0.3}
  rkml: {width: 1, k: 500, delta: 0.012, semantic_rank: 100}
tuned_on: mirflickr
params_from: one search each on resnet50+dinov2, with a budget of 40, on validation folds at 3 and 15 labels per class
