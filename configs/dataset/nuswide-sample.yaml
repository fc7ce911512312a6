# Any part of NUS-WIDE's photos. It is not set beside the published values.
name: nuswide-sample
path: ${data_dir}/nuswide-sample.h5
make: |-
  rmsl-data import nuswide NUS-WIDE.zip ImageList.zip Flickr --views LLC,FK,vgg16_fc6,vgg16_fc7 --out {path}
  For the downloads, see docs/datasets.md.
views: [LLC, FK, vgg16_fc6, vgg16_fc7, resnet50, dinov2]
