name: nuswide
published_as: nuswide
path: ${data_dir}/nuswide.h5
make: |-
  rmsl-data get nuswide --out {path}
  With --photos 20000 it makes a random sample, in a fraction of the time.
get:
  importer: nuswide
  authors: Chua, Tang, Hong, Li, Luo and Zheng, National University of Singapore (CIVR 2009)
  terms: >-
    each photo is its Flickr user's, and the authors ask for a signed agreement before they hand
    the photos out. Cite the paper;
    see https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/NUS-WIDE.html
  train: 161789
  test: 107859
  sample: 20000
  views: [LLC, FK, vgg16_fc6, vgg16_fc7]
  downloads:
    - name: NUS-WIDE.zip
      holds: the labels, from their authors
      urls:
        - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE/resolve/main/NUS-WIDE.zip
        - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/Groundtruth.zip
      bytes: 1100000
    - name: ImageList.zip
      holds: the photos' names and the split, from the dataset's authors
      urls:
        - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/ImageList.zip
        - https://web.archive.org/web/2019id_/http://dl.nextcenter.org/public/nuswide/ImageList.zip
      bytes: 2300000
      unless_found: TrainImagelist.txt
    - name: nuswide.zip
      holds: the photos, in a Kaggle user's copy; the authors give theirs only on request
      urls:
        - https://www.kaggle.com/api/v1/datasets/download/xinleili/nuswide
      bytes: 7000000000
views: [LLC, FK, vgg16_fc6, vgg16_fc7, FC6, FC7]
# The values of nuswide-sample. They apply to the views above only.
params:
  rmsl: {mu: 1e6, gamma: 1, lambda: 1e6, p: 1.5, q: 1}
  sfss: {mu: 32, gamma: 100}
network_params:
  rmsl: {mu: 1e6, gamma: 1, lambda: 100, p: 1.9, q: 1}
  sfss: {mu: 100, gamma: 100}
tuned_on: nuswide
params_from: >-
  equal searches, one on LLC+FK and one on VGG-16's layers, with a budget of 40, on validation folds
  at 3 and 15 labels per class, of 1,350 training photos that are no random sample
