name: ridge
label: Ridge
fusion: early
alpha: 1

grid:
  alpha: [1e-6, 1e-4, 1e-2, 0.03, 0.1, 0.3, 1, 3, 10, 1e2, 1e4, 1e6]
stages: [[alpha]]
