name: iaprtc12-inria
published_as: iaprtc12-inria
path: ${data_dir}/iaprtc12-inria.h5
make: rmsl-data import inria iaprtc12.20091111.tar.bz2 --out {path}
rkml_views: [DenseSift]
