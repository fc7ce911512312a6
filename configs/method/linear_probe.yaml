label: Linear probe

grid:
  alpha: [1e-4, 1e-3, 0.003, 1e-2, 0.03, 0.1, 0.3, 1, 3, 10, 1e2]
stages: [[alpha]]
