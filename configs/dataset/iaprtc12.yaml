name: iaprtc12
published_as: iaprtc12
path: ${data_dir}/iaprtc12.h5
make: rmsl-data import iaprtc12 DOWNLOADS --views LLC,FK,FC6,FC7 --out {path}
views: [LLC, FK, FC6, FC7]
# The paper's best values. They assume its unscaled features, so they apply to these views only.
params:
  rmsl: {mu: 1e6, gamma: 1e4, lambda: 1e4, p: 1.0, q: 1.6, scaling: none}
