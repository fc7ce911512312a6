name: sfss
label: SFSS
reconstructed: true
fusion: early
mu: 10
gamma: 3
k: 15
max_iter: 100
tol: 1e-5

grid:
  mu: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  gamma: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
stages: [[mu, gamma]]
