name: rmsl_s
label: RMSL-s
fusion: early
mu: 30
gamma: 2
p: 1.9
k: 15
solver: auto
max_iter: 100
tol: 1e-5
eps: 1e-10

grid:
  mu: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  gamma: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  p: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9]
stages: [[mu, gamma], [p]]
start: {p: 1}
