name: fashion
path: ${data_dir}/fashion.h5
make: rmsl-data import fashion FOLDER --out {path}
