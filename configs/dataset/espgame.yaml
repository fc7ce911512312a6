name: espgame
published_as: espgame
path: ${data_dir}/espgame.h5
make: rmsl-data import inria espgame.20091111.tar.bz2 --out {path}
rkml_views: [DenseSift]
