name: corel5k-photos
path: ${data_dir}/corel5k-photos.h5
make: rmsl-data extract PHOTOS --tags tags.csv --views LLC,FK,resnet50,dinov2 --out {path}
views: [LLC, FK, resnet50, dinov2]
top_classes: 40
