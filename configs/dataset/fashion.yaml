name: fashion
path: ${data_dir}/fashion.h5
make: rmsl-data get fashion --out {path}
get:
  importer: fashion
  authors: Xiao, Rasul and Vollgraf, Zalando Research (2017)
  terms: the MIT licence; see https://github.com/zalandoresearch/fashion-mnist
  train: 60000
  test: 10000
  downloads:
    - name: train-labels-idx1-ubyte.gz
      holds: the training labels, from their authors
      urls:
        - https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/train-labels-idx1-ubyte.gz
        - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/train-labels-idx1-ubyte.gz
      bytes: 29515
      checksum: md5:25c81989df183df01b3e8a0aad5dffbe
    - name: t10k-labels-idx1-ubyte.gz
      holds: the test labels, from their authors
      urls:
        - https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/t10k-labels-idx1-ubyte.gz
        - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/t10k-labels-idx1-ubyte.gz
      bytes: 5148
      checksum: md5:bb300cfdad3c16e7a12a480ee83cd310
    - name: train-images-idx3-ubyte.gz
      holds: the training images, from their authors
      urls:
        - https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/train-images-idx3-ubyte.gz
        - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/train-images-idx3-ubyte.gz
      bytes: 26421880
      checksum: md5:8d4fb7e6c68d591d4c3dfef9ec88bf0d
    - name: t10k-images-idx3-ubyte.gz
      holds: the test images, from their authors
      urls:
        - https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/t10k-images-idx3-ubyte.gz
        - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/t10k-images-idx3-ubyte.gz
      bytes: 4422102
      checksum: md5:bef4ecab320f06d8554ea6380940ec79
