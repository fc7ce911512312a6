# Trained on train, and tested on val. Photos that show no object are left out.
name: coco2014
path: ${data_dir}/coco2014.h5
make: |-
  rmsl-data get coco2014 --out {path}
  With --photos 20000 it makes a random sample, in a fraction of the time.
  It needs the networks extra. In a clone, this installs that first:
  make get DATASET=coco2014 ARGS="--out {path}"
get:
  importer: coco2014
  authors: Lin et al., the COCO Consortium (ECCV 2014)
  terms: >-
    the annotations are under CC BY 4.0, and each photo is its Flickr user's. Cite the paper;
    see https://cocodataset.org/#termsofuse
  train: 82081
  test: 40137
  sample: 20000
  views: [siglip]
  downloads:
    - name: annotations_trainval2014.zip
      holds: the labels, from the dataset's authors
      urls:
        - https://s3.amazonaws.com/images.cocodataset.org/annotations/annotations_trainval2014.zip
        - http://images.cocodataset.org/annotations/annotations_trainval2014.zip
      bytes: 252872794
      checksum: md5:0a379cfc70b0e71301e0f377548639bd
    - name: val2014.zip
      holds: the test photos, from the dataset's authors
      urls:
        - https://s3.amazonaws.com/images.cocodataset.org/zips/val2014.zip
        - http://images.cocodataset.org/zips/val2014.zip
      bytes: 6645013297
      checksum: md5:a3d79f5ed8d289b7a7554ce06a5782b3
    - name: train2014.zip
      holds: the training photos, from the dataset's authors
      urls:
        - https://s3.amazonaws.com/images.cocodataset.org/zips/train2014.zip
        - http://images.cocodataset.org/zips/train2014.zip
      bytes: 13510573713
      checksum: md5:0da8c0bd3d6becc4dcb32757491aca88
