name: svmk
label: SVMK
reconstructed: true
C: 10
kernel: rbf
width: 0.64
max_iter: 1000
tol: 0.01

grid:
  width: [0.32, 0.64]
  C: [1, 10]
stages: [[width], [C]]
