label: Uncertainty sampling

grid:
  C: [1, 10, 100, 1000]
stages: [[C]]
