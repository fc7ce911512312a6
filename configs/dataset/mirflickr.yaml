name: mirflickr
published_as: mirflickr
path: ${data_dir}/mirflickr.h5
make: rmsl-data import mirflickr DOWNLOADS --views LLC,FK,FC6,FC7 --out {path}
views: [LLC, FK, FC6, FC7]
# The paper's best values. They assume its unscaled features, so they apply to these views only.
params:
  rmsl: {mu: 1e6, gamma: 1e2, lambda: 1e2, p: 0.4, q: 1.5, scaling: none}
