# Trained on train, and tested on val.
name: voc2012
path: ${data_dir}/voc2012.h5
make: |-
  rmsl-data get voc2012 --out {path}
  With --photos 4100 it makes a random sample, in a fraction of the time.
  It needs the networks extra. In a clone, this installs that first:
  make get DATASET=voc2012 ARGS="--out {path}"
get:
  importer: voc2012
  authors: Everingham, Van Gool, Williams, Winn and Zisserman (IJCV 2010)
  terms: >-
    each photo is its Flickr user's, under Flickr's terms. Cite the paper;
    see https://thor.robots.ox.ac.uk/pascal/VOC/
  train: 5717
  test: 5823
  sample: 4100
  views: [siglip]
  downloads:
    - name: VOCtrainval_11-May-2012.tar
      holds: the photos and labels, from the dataset's authors or else Joseph Redmon's mirror
      urls:
        - https://thor.robots.ox.ac.uk/pascal/VOC/voc2012/VOCtrainval_11-May-2012.tar
        - https://pjreddie.com/media/files/VOCtrainval_11-May-2012.tar
      bytes: 1999639040
      checksum: md5:6cd6e144f989b92b3379bac3b3de84fd
