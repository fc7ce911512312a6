# Trained on train, and tested on val. Photos that show no object are left out.
name: coco2017
path: ${data_dir}/coco2017.h5
make: |-
  rmsl-data get coco2017 --out {path}
  With --photos 30000 it makes a random sample, in a fraction of the time.
  It needs the networks extra. In a clone, this installs that first:
  make get DATASET=coco2017 ARGS="--out {path}"
get:
  importer: coco2017
  authors: Lin et al., the COCO Consortium (ECCV 2014)
  terms: >-
    the annotations are under CC BY 4.0, and each photo is its Flickr user's. Cite the paper;
    see https://cocodataset.org/#termsofuse
  train: 117266
  test: 4952
  sample: 30000
  views: [siglip]
  downloads:
    - name: annotations_trainval2017.zip
      holds: the labels, from the dataset's authors
      urls:
        - https://s3.amazonaws.com/images.cocodataset.org/annotations/annotations_trainval2017.zip
        - http://images.cocodataset.org/annotations/annotations_trainval2017.zip
      bytes: 252907541
      checksum: md5:f4bbac642086de4f52a3fdda2de5fa2c
    - name: val2017.zip
      holds: the test photos, from the dataset's authors
      urls:
        - https://s3.amazonaws.com/images.cocodataset.org/zips/val2017.zip
        - http://images.cocodataset.org/zips/val2017.zip
      bytes: 815585330
      checksum: md5:442b8da7639aecaf257c1dceb8ba8c80
    - name: train2017.zip
      holds: the training photos, from the dataset's authors
      urls:
        - https://s3.amazonaws.com/images.cocodataset.org/zips/train2017.zip
        - http://images.cocodataset.org/zips/train2017.zip
      bytes: 19336861798
      checksum: md5:cced6f7f71b7629ddf16f17bbcfab6b2
