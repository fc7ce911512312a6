label: ML-kNN
reconstructed: true

grid:
  k: [1, 2, 3, 5, 7, 10, 15, 20, 30, 50]
stages: [[k]]
