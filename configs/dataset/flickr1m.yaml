name: flickr1m
published_as: flickr1m
path: ${data_dir}/flickr1m.h5
make: rmsl-data import arrays FEATURES.mat --out {path}
