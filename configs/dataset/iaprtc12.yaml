name: iaprtc12
published_as: iaprtc12
path: ${data_dir}/iaprtc12.h5
make: |-
  unrar x saiaprtc12ok.part1.rar saiapr/
  rmsl-data import iaprtc12 saiapr --views LLC,FK,vgg16_fc6,vgg16_fc7 --out {path}
  The download is saiaprtc12ok.part1.rar, part2 and part3: https://www.imageclef.org/SIAPRdata
  The views take about 90 minutes of one core, divided among the cores, and 1.5 GB.
  Without photos: dataset=iaprtc12-inria has published features, but other labels.
views: [LLC, FK, vgg16_fc6, vgg16_fc7, FC6, FC7]
