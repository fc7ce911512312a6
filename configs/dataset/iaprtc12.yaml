name: iaprtc12
published_as: iaprtc12
path: ${data_dir}/iaprtc12.h5
make: |-
  rmsl-data get iaprtc12 --out {path}
  With --photos 4000 it makes a random sample, in a fraction of the time.
  It needs the networks extra. In a clone, this installs that first:
  make get DATASET=iaprtc12 ARGS="--out {path}"
get:
  importer: iaprtc12
  authors: Grubinger et al. (2006), with the region labels of Escalante et al. (CVIU 2010)
  terms: those of the ImageCLEF benchmark. Cite both papers; see https://www.imageclef.org/SIAPRdata
  train: 9648
  test: 9648
  sample: 4000
  views: [LLC, FK, vgg16_fc6, vgg16_fc7]
  downloads:
    - name: iapr-tc12.zip
      holds: the photos and their region labels, in a Kaggle user's copy
      urls:
        - https://www.kaggle.com/api/v1/datasets/download/nastyatima/iapr-tc12
      checksum: md5:ee251615ac2dbb55eea5a7e5e710740a
views: [LLC, FK, vgg16_fc6, vgg16_fc7, FC6, FC7]
