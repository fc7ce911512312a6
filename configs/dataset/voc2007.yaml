# Trained on trainval, and tested on test.
name: voc2007
path: ${data_dir}/voc2007.h5
make: |-
  rmsl-data get voc2007 --out {path}
  With --photos 4000 it makes a random sample, in a fraction of the time.
  It needs the networks extra. In a clone, this installs that first:
  make get DATASET=voc2007 ARGS="--out {path}"
get:
  importer: voc2007
  authors: Everingham, Van Gool, Williams, Winn and Zisserman (IJCV 2010)
  terms: >-
    each photo is its Flickr user's, under Flickr's terms. Cite the paper;
    see https://thor.robots.ox.ac.uk/pascal/VOC/
  train: 5011
  test: 4952
  sample: 4000
  views: [siglip]
  downloads:
    - name: VOCtrainval_06-Nov-2007.tar
      holds: the training photos and labels, from the dataset's authors or else Joseph Redmon's mirror
      urls:
        - https://thor.robots.ox.ac.uk/pascal/VOC/voc2007/VOCtrainval_06-Nov-2007.tar
        - https://pjreddie.com/media/files/VOCtrainval_06-Nov-2007.tar
      bytes: 460032000
      checksum: md5:c52e279531787c972589f7e41ab4ae64
    - name: VOCtest_06-Nov-2007.tar
      holds: the test photos and labels, from the dataset's authors or else Joseph Redmon's mirror
      urls:
        - https://thor.robots.ox.ac.uk/pascal/VOC/voc2007/VOCtest_06-Nov-2007.tar
        - https://pjreddie.com/media/files/VOCtest_06-Nov-2007.tar
      bytes: 451020800
      checksum: md5:b6e924de25625d8de591ea690078ad9f
