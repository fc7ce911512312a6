defaults:
  - _self_
  # The dataset to run on. Give the name of a config in `dataset/`, the name of a file in
  # `data_dir`, or the path of a dataset file (`.h5`) or of a plan (`.yaml`).
  # `rmsl-run --list` names the built-in ones.
  - dataset: digits
  # The method to run. `method.mu=10` sets one of its parameters, and `rmsl-run --list METHOD`
  # explains them all.
  - method: rmsl
  # How parameters are chosen: `none`, `validation` or `test`. It is short for `tune.mode`.
  - tune: none
  # A config in `experiment/` that makes tables and figures, such as `table1`, or a list of such
  # configs. With `null`, the run makes one table of its results.
  - experiment: null

# The folder that holds the named datasets. It is `$RMSL_DATA` if that is set, and otherwise `data`.
data_dir: ${oc.env:RMSL_DATA,data}
# Several datasets for one output, as in `[corel5k,my.h5]`. They take the place of `dataset`.
datasets: null
# Several methods for one output, as in `[rmsl,sfss]`. They take the place of `method`.
methods: null
# The parameters of any method in the run, under its name, as in `params.sfss.mu=10`.
params: {}

# If `false`, a run stops if a view holds the labels or the class numbers as columns, or if the
# classes are the split. `true` lets it go on.
allow_labels_in_views: false
# If `false`, a run stops if more than 1% of its test images have an exact twin among its training
# images. `true` lets it go on. The captions count the twins either way.
allow_twins: false

# The views to use. Give their names joined by `+`, in any letter case, as in `LLC+FK`. `all` takes
# every view, and `rkml` those that the dataset's config lists for the RKML paper.
views: all
# How each view is scaled, which is fitted on the training images alone. `none` leaves it as it is.
# `unit` gives each row a Euclidean length of 1, and `l1` makes its absolute values sum to 1.
# `hellinger` takes signed square roots after `l1`. `standard` gives each column a mean of 0 and a
# variance of 1. `auto` picks one of these for each view, and then makes its total variance 1.
scaling: auto
# The number of labelled training images that each class draws. Give a count, `all`, or a list such
# as `[1,5]` for one column each. With 0, a method has only the classes' names to learn from.
labeled_per_class: 5
# The share of the training images that is labelled, above 0 and up to 1, or a list of shares for
# one column each. It takes the place of `labeled_per_class`, unless it is `null`.
labeled_fraction: null
# The number of training images, labelled and unlabelled together, or `all`.
n_train: 2000
# How many of the training set's most frequent classes are kept. Give a count or `all`. With `null`,
# the dataset's config decides, and all classes are kept if it does not say.
top_classes: null
# How the images are divided into training and test. `dataset` takes the file's own split, or a
# random half for each seed if it has none. `random` draws a new split for each seed. `kfold` makes
# as many folds as there are seeds, so that every image with labels is tested once. `folds` takes
# the file's own folds, where seed 0 is the first.
split: dataset
# The share of the images that `split=random` tests on, above 0 and up to 0.99.
test_fraction: 0.1
# The share of all images that leaves the training set to serve as a validation set, from 0 to 0.99.
# If it is above 0, `tune=validation` judges on this set and not on folds.
validation_fraction: 0
# The share of the images that each view loses at random, in training and in test, from 0 to 0.99,
# or a list of shares for one column each. No image loses its last view.
missing_views: 0
# The share of each class's positive and negative training labels that is hidden, from 0 to 0.99,
# or a list of shares for one column each. One of each always stays.
missing_labels: 0
# The repeats of the run, each with a split of its own. Give a count, which starts from seed 0, or a
# list of seeds such as `[3,4]`.
seeds: 3
# The probability that a tag of a labelled training image is corrupted, from 0 to 1, or a list of
# probabilities for one panel each. Validation sees the same noise, and test labels stay clean.
label_noise: 0
# What `label_noise` does to a tag. `flip` moves it to a class that the image lacks, `missing` drops
# it, and `add` keeps it and gives the image a wrong tag as well.
noise_kind: flip
# If `true`, each labelled training image keeps only one of its tags, chosen at random. If `false`,
# it keeps them all.
single_positive: false
# The images that are scored. `test` is the test set, `unlabeled` the training images whose labels
# were hidden, and `train` the labelled training images.
scored_on: test
# The measure that the table shows, or a list of measures such as `[map,ap_at_1]`. The measures of
# a ranking are `map`, `ap_at_1` to `ap_at_10`, `ar_at_1` to `ar_at_10`, `f1_at_1` to `f1_at_10`,
# `tag_precision`, `tag_recall`, `tag_f1`, `n_plus`, `label_ranking_ap`, `ranking_loss`,
# `one_error`, `coverage`, `pooled_auc` and `macro_auc`, and `results.csv` always has them all.
# `hamming_loss`, `macro_f1`, `micro_f1`, `accuracy`, `brier` and `calibration_error` need a
# threshold or probabilities, and are computed only if they are named. `one_minus_hamming_loss`,
# `one_minus_ranking_loss`, `one_minus_one_error` and `one_minus_coverage` show a loss as papers
# print it. The times are `fit_seconds`, `score_seconds`, their sum `run_seconds`,
# `tuning_seconds` and `total_seconds`.
measure: map
# The name of a method, or the label of a row, that every other entry of a table is tested against.
# With `null`, the best entry is tested against the runner-up.
against: null
# The notes under tables and figures in LaTeX, and under tables on the terminal. `short` is what a
# caption needs, in at most three lines; `all` and `none` are as they say. With `null`, LaTeX has
# short notes and the terminal all. `report.html` and the Markdown always have all.
notes: null
# If `true`, each table gets a last column with the mean over its columns, which is marked and
# tested like the others. If `false`, it does not.
average: false
# Rows from other papers, as in `[{label: X,source: "Lee 2020",values: [41.2,45.0]}]`, with one value
# for each column. They stand apart from the results, and are never bold or tested. With `null`,
# there are none.
quoted: null

# The search for each method's parameters, over the `grid` and the `stages` in its config. A
# parameter that you set yourself is not searched.
tune:
  # What the search is judged on. `none` searches nothing and keeps the config's values.
  # `validation` judges on folds of the labelled training images, or on the validation set if there
  # is one. `test` judges on the test set, as the RMSL paper does; that flatters every method, and
  # every output says so.
  mode: none
  # The measure that the search optimises. It may be any `measure` that is computed from the scores
  # alone, so not a time or one that needs a threshold or probabilities.
  measure: map
  # The number of folds of `tune=validation`, from 2 to 1000. There are never more folds than labels
  # per class. With one label per class nothing can be held out, and the config's values stand
  # unless `tune.per` shares the search of another count.
  folds: 3
  # How many of those folds are run. 1 is a single hold-out, and `null` runs them all.
  max_folds: null
  # The number of candidates that every method may try. A larger grid is thinned evenly, and a
  # smaller one is refined around its best values. With `null`, each method tries its own grid.
  # The most is 10,000.
  budget: null
  # If `true`, `tune=validation` drops the candidates that are clearly behind after each fold, and
  # fits all with the `rough` values of their method's config. If `false`, all are run in full.
  race: true
  # `cell` gives each setting and seed its own search. `count` makes one search for each method,
  # pair of views and number of labels, on seed 0; a number too low to hold anything out takes the
  # nearest one's values. `dataset` makes one for each method and dataset. These two start from the
  # method's defaults.
  per: cell
  # The views on which the one search of `tune.per=dataset` is judged. Give names joined by `+`,
  # `pairs` for the mean over neighbouring pairs of the run's views, or `null` for the run's views.
  # `tune.per=count` takes the names too, and otherwise the pair that a cell's views belong to.
  views: null
  # The labels per class at which the one search of `tune.per=dataset` is judged. Give a count,
  # `all`, a list such as `[3,15]`, or `null` for the middle one of the run's counts.
  labeled_per_class: null

# The number of worker processes. `auto` starts as many as the cores and the memory allow, once the
# run has proved long enough to repay them. With a cluster's launcher, it is the size of the job
# array, and `auto` is 1.
jobs: auto
# The folder that keeps every finished cell, so that no run trains it again. It is `$RMSL_STORE` if
# that is set, and otherwise `results/store`. With `null`, nothing is kept.
store: ${oc.env:RMSL_STORE,results/store}
# The most gigabytes of scores and models that the store keeps. The oldest are deleted first, and
# records are never deleted.
store_gb: 4
# If `true`, every cell is trained again, whatever the store holds. If `false`, stored cells are
# reused.
rerun: false
# The output folder. With `null`, `rmsl-run` names one under `results/` after the dataset and the
# method or experiment, with a number if another command has that one, and `compare` writes none.
out: null
# If `true`, the run may replace files in the output folder that you wrote or edited, and it removes
# an earlier run's saved splits, scores and models. If `false`, it stops and names your files, and
# the saved ones stay.
overwrite: false
# What else to write to the output folder, as a list of any of `splits`, `scores`, `models` and
# `pack`. A pack holds the configs, your method files and the records, so that another machine with
# the same dataset repeats the run without training.
save: []

# What the experiments of each paper assume. An exhibit names its protocol, which gives the
# `datasets` to run on, the keys to run `with`, and the methods' `params`. A key that you set
# yourself wins over these.
protocols:
  # The RMSL paper has few labels per class. A search serves one count and one pair of views.
  rmsl:
    datasets: [nuswide, mirflickr, iaprtc12]
    with: {tune: {per: count, views: pairs}}
  # The RKML paper labels every training image, draws random splits, and tunes on one hold-out.
  rkml:
    datasets: [iaprtc12-inria, espgame, flickr1m]
    with:
      views: rkml
      labeled_per_class: all
      n_train: all
      top_classes: all
      split: random
      tune: {mode: validation, measure: ap_at_4, folds: 5, max_folds: 1}
    # The neighbours vote as in the paper, and as they do for the other metrics.
    params: {rkml: {vote: plain}, rlml: {vote: plain}, rkmlh: {vote: plain}}
  # The benchmark of incomplete multi-view multi-label learning has ten random splits of 70%, 15%
  # and 15%, with half of the views and half of the training labels missing.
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

# The tables and figures to make, each under its name. `experiment` fills this in. If it is empty,
# the run makes one table of its results.
exhibits: {}
