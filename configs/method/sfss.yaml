label: SFSS
reconstructed: true

grid:
  mu: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  gamma: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
stages: [[mu, gamma]]
rough: {tol: 1e-2}
