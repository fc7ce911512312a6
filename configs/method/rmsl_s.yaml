label: RMSL-s

grid:
  mu: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  gamma: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  p: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9]
stages: [[mu, gamma], [p]]
start: {p: 1}
rough: {tol: 1e-2}
no_effect:
  - {of: [mu], when: {all_labeled: true}}
