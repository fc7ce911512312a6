name: rmsl_kernel
label: RMSL-kernel
mu: 30
gamma: 0.5
p: 2
k: 10
kernel: rbf
width: 1
graph_weight: 100
max_iter: 100
tol: 1e-5
eps: 1e-10

grid:
  mu: [0.3, 3, 30, 300, 3e3]
  gamma: [0.03, 0.1, 0.5, 2]
  width: [0.25, 0.5, 1, 2, 4]
  k: [5, 10, 15, 30]
  p: [0.5, 1, 1.5, 2]
stages: [[mu, gamma], [width], [k], [p]]
