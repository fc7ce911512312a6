defaults:
  - _self_
  - dataset: digits
  - method: rmsl
  - tune: none
  - experiment: null

data_dir: ${oc.env:RMSL_DATA,data}  # where named datasets live
datasets: null        # several datasets in one output, as [a,b]
methods: null         # several methods in one output, as [a,b]
params: {}            # parameters of those methods, as params.sfss.mu=10

views: all            # names joined by +
scaling: auto         # auto, none, unit, l1, hellinger or standard
labeled_per_class: 5  # a count, a list of counts, or all; 0 leaves only the classes' names
labeled_fraction: null  # or a share of the training images, or a list of shares
n_train: 2000         # labelled and unlabelled images together, or all
top_classes: null     # keep the most frequent classes: a count, all, or null for the dataset's own
split: dataset        # dataset: its own split, else a seeded half; random: a new split per seed;
                      # kfold: as many folds as seeds; folds: the file's own
test_fraction: 0.1    # the test share of split=random
validation_fraction: 0  # the share set aside for tune=validation
missing_views: 0      # the share of the images that each view loses
missing_labels: 0     # the share of the training labels that is hidden
seeds: 3              # repeated splits: a count, or a list of seeds
label_noise: 0        # the share of training tags to corrupt
noise_kind: flip      # flip: a tag moves to a wrong class; missing: it is dropped;
                      # add: it stays, and a wrong one joins it
single_positive: false  # each labelled training image keeps one of its tags
scored_on: test       # test, or the unlabeled or labelled (train) training images
measure: map          # what the table shows, one or a list; results.csv holds every measure
against: null         # test every other entry of a table against this method, or this row

tune:
  mode: none
  measure: map        # what tuning maximises
  folds: 3            # tune=validation: folds of the labelled training images
  max_folds: null     # run only the first of these folds; 1 is a single hold-out
  budget: null        # candidates for each method, the same for all; null: each one's own grid
  per: cell           # cell, or dataset: one search for all of a method's cells, judged on:
  views: null         #   these views, or pairs; null: the run's
  labeled_per_class: null  # this count, or several; null: the middle one of the run's

jobs: 1               # worker processes, or the size of a cluster's job array
store: ${oc.env:RMSL_STORE,results/store}
store_gb: 4           # the most that the store keeps of scores and models; the oldest go first
rerun: false          # train again whatever the store holds
out: null             # null: a folder under results/
save: []              # also write these under out: splits, scores, models; pack: all that
                      # another machine needs to repeat the run without training

# What the experiments of each paper assume. A key that you set yourself wins over these.
protocols:
  rmsl:
    datasets: [nuswide, mirflickr, iaprtc12]
    with: {tune: {views: pairs}}
  rkml:
    datasets: [iaprtc12-inria, espgame, flickr1m]
    with:
      views: rkml
      labeled_per_class: all
      n_train: all
      top_classes: all
      split: random
      tune: {mode: validation, measure: ap_at_4, folds: 5, max_folds: 1}
    # The paper's vote, which the other metrics use too.
    params: {rkml: {vote: plain}, rlml: {vote: plain}, rkmlh: {vote: plain}}
  incomplete:
    datasets: [corel5k]
    with:
      labeled_per_class: all
      n_train: all
      top_classes: all
      split: random
      test_fraction: 0.15
      validation_fraction: 0.15
      missing_views: 0.5
      missing_labels: 0.5
      seeds: 10
      tune: {measure: label_ranking_ap}

exhibits: {}          # the tables and figures to make; experiment= fills this
