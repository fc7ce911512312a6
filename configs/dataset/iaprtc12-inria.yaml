name: iaprtc12-inria
published_as: iaprtc12-inria
path: ${data_dir}/iaprtc12-inria.h5
make: rmsl-data get iaprtc12-inria --out {path}
get:
  importer: inria
  authors: Guillaumin, Mensink, Verbeek and Schmid, INRIA (ICCV 2009), from the photos of Grubinger et al. (2006)
  terms: its authors'. Cite both papers; see https://lear.inrialpes.fr/people/guillaumin/data.php
  train: 17665
  test: 1962
  feature_bytes: 2900000000
  downloads:
    - name: iaprtc12.20091111.tar.bz2
      holds: 15 kinds of features, the tags and the split, from the features' authors
      urls:
        - https://lear.inrialpes.fr/people/guillaumin/data/iccv09/iaprtc12.20091111.tar.bz2
        - http://lear.inrialpes.fr/people/guillaumin/data/iccv09/iaprtc12.20091111.tar.bz2
rkml_views: [DenseSift]
