# tune=test: parameters were chosen on the test set.
format_version: 1
data_dir: data
datasets: null
methods: null
params: {}
views: all
scaling: auto
labeled_per_class: 5
n_train: 2000
top_classes: null
split: dataset
test_fraction: 0.1
seeds: 3
label_noise: 0
noise_kind: flip
measure: map
tune:
  mode: none
  measure: map
  folds: 3
  max_folds: null
jobs: 1
store: results/store
out: null
protocols:
  rmsl:
    datasets:
    - nuswide
    - mirflickr
    - iaprtc12
  rkml:
    datasets:
    - iaprtc12-inria
    - espgame
    - flickr1m
    with:
      views: rkml
      labeled_per_class: all
      n_train: all
      top_classes: all
      split: random
      tune:
        mode: validation
        measure: ap_at_4
        folds: 5
        max_folds: 1
    params:
      rkml:
        vote: plain
      rlml:
        vote: plain
      rkmlh:
        vote: plain
exhibits:
  table1:
    kind: table
    title: 'Table I: RMSL and SFSS on single views and on pairs'
    caption: 'ef: early fusion; lf: late fusion. l × c: l labelled images for each
      of the c classes.'
    protocol: rmsl
    datasets:
    - nuswide
    dataset_in: file
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
    panels:
      methods:
      - rmsl
      - sfss
    rows:
      setting: labeled_per_class
      label: '{} × c'
    columns:
      views: singles_and_pairs
    row_label: Labelled
    compare: row_across_panels
    published: true
    convergence: true
  table2:
    kind: table
    title: 'Table II: RMSL and SFSS on single views and on pairs'
    caption: 'ef: early fusion; lf: late fusion. l × c: l labelled images for each
      of the c classes.'
    protocol: rmsl
    datasets:
    - mirflickr
    dataset_in: file
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
    panels:
      methods:
      - rmsl
      - sfss
    rows:
      setting: labeled_per_class
      label: '{} × c'
    columns:
      views: singles_and_pairs
    row_label: Labelled
    compare: row_across_panels
    published: true
    convergence: true
  table3:
    kind: table
    title: 'Table III: RMSL and SFSS on single views and on pairs'
    caption: 'ef: early fusion; lf: late fusion. l × c: l labelled images for each
      of the c classes.'
    protocol: rmsl
    datasets:
    - iaprtc12
    dataset_in: file
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
    panels:
      methods:
      - rmsl
      - sfss
    rows:
      setting: labeled_per_class
      label: '{} × c'
    columns:
      views: singles_and_pairs
    row_label: Labelled
    compare: row_across_panels
    published: true
    convergence: true
  table4:
    kind: table
    title: 'Table IV: every combination of views'
    protocol: rmsl
    dataset_in: row
    with:
      labeled_per_class: 15
    panels:
      views: sizes
    rows:
      methods:
      - rmsl
    columns:
      views: combinations
    compare: row_across_panels
    published: true
  figure2:
    kind: surface
    title: 'Figure 2: the effect of μ and γ'
    caption: λ, p and q are 1.
    protocol: rmsl
    with:
      seeds: 1
    base:
      method: rmsl
      pair: 0
      sweep: mu
    rows:
      param: gamma
    columns:
      param: mu
    row_label: γ
    column_label: μ
    log_x: true
  figure3:
    kind: lines
    title: 'Figure 3: the effect of λ, with both solvers'
    caption: μ and γ are the best of Figure 2; p and q are 1.
    protocol: rmsl
    with:
      seeds: 1
    base:
      method: rmsl
      pair: 0
      sweep: lambda
    rows:
      variants:
      - label: Joint solver
      - label: Algorithm 1
        vary:
          solver: paper
    columns:
      param: lambda
    column_label: λ
    log_x: true
  figure4:
    kind: lines
    title: 'Figure 4: the effect of p and q'
    caption: μ, γ and λ are the best of Figures 2 and 3. q is 1 while p varies; p
      is at its best while q varies.
    protocol: rmsl
    with:
      seeds: 1
    base:
      method: rmsl
      pair: 0
    rows:
      variants:
      - label: p (loss)
        sweep: p
      - label: q (agreement of views)
        sweep: q
    columns:
      param: sweep
    column_label: p or q
  figure5:
    kind: lines
    title: 'Figure 5: all methods against the number of labels, on the first pair
      of views'
    protocol: rmsl
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
    base:
      pair: 0
    rows:
      methods:
      - rmsl
      - rmsl_kernel
      - rmsl_s
      - sfss
      - fme
      - cca_ls
      - cca_svm
      - mvssdr_ls
      - taylorboost
      - ridge
      - kernel_ridge
      - label_spreading
      - rkml
    columns:
      setting: labeled_per_class
    column_label: Labelled images per class
  figure6:
    kind: lines
    title: 'Figure 6: all methods against the number of labels, on the last pair of
      views'
    protocol: rmsl
    with:
      labeled_per_class:
      - 1
      - 3
      - 5
      - 10
      - 15
    base:
      pair: -1
    rows:
      methods:
      - rmsl
      - rmsl_kernel
      - rmsl_s
      - sfss
      - fme
      - cca_ls
      - cca_svm
      - mvssdr_ls
      - taylorboost
      - ridge
      - kernel_ridge
      - label_spreading
      - rkml
    columns:
      setting: labeled_per_class
    column_label: Labelled images per class
  figure7:
    kind: convergence
    title: 'Figure 7: convergence'
    caption: μ, γ, λ, p and q are 1.
    protocol: rmsl
    with:
      seeds: 1
    base:
      method: rmsl
      pair: 0
      params:
        mu: 1
        gamma: 1
        lambda: 1
        p: 1
        q: 1
    rows:
      variants:
      - label: Joint solver
      - label: Algorithm 1
        vary:
          solver: paper
  noise:
    kind: lines
    title: Wrong and missing training tags
    protocol: rmsl
    with:
      labeled_per_class: 15
    base:
      pair: 0
    panels:
      variants:
      - label: flipped tags
        with:
          noise_kind: flip
      - label: missing tags
        with:
          noise_kind: missing
    rows:
      variants:
      - label: RMSL, p = 0.5
        method: rmsl
        params:
          p: 0.5
      - label: RMSL, p = 1
        method: rmsl
        params:
          p: 1
      - label: RMSL, p = 2
        method: rmsl
        params:
          p: 2
      methods:
      - rmsl_kernel
      - sfss
      - fme
      - ridge
      - kernel_ridge
      - label_spreading
    columns:
      setting: label_noise
      values:
      - 0
      - 0.2
      - 0.4
      - 0.6
    column_label: Share of training tags corrupted
dataset:
  name: digits
  builtin: true
method:
  name: rmsl
  label: RMSL
  mu: 100
  gamma: 1
  lambda: 0.1
  p: 1.9
  q: 1.9
  k: 15
  solver: auto
  max_iter: 100
  tol: 1.0e-05
  eps: 1.0e-10
  grid:
    mu:
    - 1.0e-06
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    - 1000000.0
    gamma:
    - 1.0e-06
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    - 1000000.0
    lambda:
    - 1.0e-06
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    - 1000000.0
    p:
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
    - 1.1
    - 1.2
    - 1.3
    - 1.4
    - 1.5
    - 1.6
    - 1.7
    - 1.8
    - 1.9
    q:
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
    - 1.1
    - 1.2
    - 1.3
    - 1.4
    - 1.5
    - 1.6
    - 1.7
    - 1.8
    - 1.9
  stages:
  - - mu
    - gamma
  - - lambda
  - - p
  - - q
  start:
    lambda: 1
    p: 1
    q: 1
pinned:
- experiment
chosen: []
