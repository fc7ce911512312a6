# Any part of NUS-WIDE's photos. It is not set beside the published values.
name: nuswide-sample
path: ${data_dir}/nuswide-sample.h5
make: |-
  rmsl-data import nuswide NUS-WIDE.zip ImageList.zip Flickr --views LLC,FK,vgg16_fc6,vgg16_fc7 --out {path}
  For the downloads, see docs/datasets.md.
views: [LLC, FK, vgg16_fc6, vgg16_fc7, resnet50, dinov2]
# What one search found for each of the two methods of Table I. They apply to the views above only.
params:
  rmsl: {mu: 1e6, gamma: 1, lambda: 1e6, p: 1.5, q: 1}
  sfss: {mu: 32, gamma: 100}
network_params:
  rmsl: {mu: 1e6, gamma: 1, lambda: 100, p: 1.9, q: 1}
  sfss: {mu: 100, gamma: 100}
tuned_on: nuswide
params_from: >-
  equal searches, one on LLC+FK and one on VGG-16's layers, with a budget of 40, on validation folds
  at 3 and 15 labels per class
