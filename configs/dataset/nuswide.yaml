name: nuswide
published_as: nuswide
path: ${data_dir}/nuswide.h5
make: |-
  rmsl-data get nuswide --out {path}
  With --photos 20000 it makes a random sample, in a fraction of the time.
  It needs the networks extra. In a clone, this installs that first:
  make get DATASET=nuswide ARGS="--out {path}"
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
    - name: Groundtruth.zip
      holds: the labels, in a GitHub user's copy of the official archive
      urls:
        - https://raw.githubusercontent.com/brthmas/Fast-Zero-Shot-Image-Tagging/51f3fa6c0e8714f4f09eef8b0a608c6559ed3678/NUS-WIDE/Groundtruth.zip
        - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/Groundtruth.zip
      bytes: 1129480
      checksum: sha256:005ce2de8f94da909ef57c73481ccf42cd575fe09f054235f8da91203de67257
    - name: TrainImagelist.txt
      holds: the names of the training photos, in a GitHub user's copy
      urls:
        - https://raw.githubusercontent.com/wenting-zhao/nuswide/9e7fa11dcc5ba49397e0b560c564aad246db8c52/ImageList/TrainImagelist.txt
      bytes: 4449323
      checksum: sha256:8016945d0e1787f2d02e9d066464738ed816079e51e621289a692d67f715f86b
    - name: TestImagelist.txt
      holds: the names of the test photos, in the same user's copy
      urls:
        - https://raw.githubusercontent.com/wenting-zhao/nuswide/9e7fa11dcc5ba49397e0b560c564aad246db8c52/ImageList/TestImagelist.txt
      bytes: 2966318
      checksum: sha256:5ded9bb33dd95b3a241bcf0aed14e9398dc49ade500cbb49b00f3850f2c001a2
    - name: nuswide.zip
      holds: the photos, in a Kaggle user's copy; the authors give theirs only on request
      urls:
        - https://www.kaggle.com/api/v1/datasets/download/xinleili/nuswide
      bytes: 7000000000
    - name: NUS-WIDE.zip
      instead_of: [Groundtruth.zip]
      holds: the labels, from their authors
      urls:
        - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE/resolve/main/NUS-WIDE.zip
      bytes: 1100000
    - name: ImageList.zip
      instead_of: [TrainImagelist.txt, TestImagelist.txt]
      holds: the photos' names and the split, from the dataset's authors
      urls:
        - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/ImageList.zip
        - https://web.archive.org/web/2019id_/http://dl.nextcenter.org/public/nuswide/ImageList.zip
      bytes: 2300000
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
