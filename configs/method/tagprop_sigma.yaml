name: tagprop_sigma
label: TP-Sigma
reconstructed: true
variant: sigma
k: 200
distance: auto
max_iter: 200
tol: 1e-4

grid:
  k: [50, 200, 1000]
stages: [[k]]
