name: mvssdr_ls
label: MVSSDR-LS
reconstructed: true
lambda: 0.1
alpha: 10
cannot_link: 1
must_link: 0.6
n_components: null
n_pca: 200
max_iter: 200
tol: 1e-3

grid:
  lambda: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  alpha: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
stages: [[lambda, alpha]]
