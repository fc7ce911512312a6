name: espgame
published_as: espgame
path: ${data_dir}/espgame.h5
make: rmsl-data get espgame --out {path}
get:
  importer: inria
  authors: Guillaumin, Mensink, Verbeek and Schmid, INRIA (ICCV 2009), from the photos of von Ahn and Dabbish (CHI 2004)
  terms: its authors'. Cite both papers; see https://lear.inrialpes.fr/people/guillaumin/data.php
  train: 18689
  test: 2081
  feature_bytes: 3100000000
  downloads:
    - name: espgame.20091111.tar.bz2
      holds: 15 kinds of features, the tags and the split, from the features' authors
      urls:
        - https://lear.inrialpes.fr/people/guillaumin/data/iccv09/espgame.20091111.tar.bz2
        - http://lear.inrialpes.fr/people/guillaumin/data/iccv09/espgame.20091111.tar.bz2
rkml_views: [DenseSift]
