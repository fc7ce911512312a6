name: tagprop_d
label: TP-D
reconstructed: true
variant: distance
k: 200
distance: auto
max_iter: 200
tol: 1e-4

grid:
  k: [20, 50, 200]
stages: [[k]]
