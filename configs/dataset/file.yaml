name: null  # null: the file's name
path: null
make: rmsl-data import arrays FEATURES.mat --out {path}
