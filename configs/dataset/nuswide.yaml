name: nuswide
published_as: nuswide
path: ${data_dir}/nuswide.h5
make: rmsl-data import nuswide DOWNLOADS --views LLC,FK,FC6,FC7 --out {path}
views: [LLC, FK, FC6, FC7]
# The paper's best values. They assume its unscaled features, so they apply to these views only.
params:
  rmsl: {mu: 1e6, gamma: 1e4, lambda: 1e4, p: 0.8, q: 1.9, scaling: none}
