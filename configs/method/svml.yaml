name: svml
label: SVML
reconstructed: true
fusion: early
C: 1
max_iter: 1000
tol: 0.01

grid:
  C: [0.1, 1, 10]
stages: [[C]]
