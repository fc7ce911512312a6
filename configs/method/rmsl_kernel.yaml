label: RMSL-kernel

grid:
  mu: [0.3, 3, 30, 300, 3e3]
  gamma: [0.03, 0.1, 0.5, 2]
  width: [0.25, 0.5, 1, 2, 4]
  k: [5, 10, 15, 30]
  p: [0.5, 1, 1.5, 2]
stages: [[mu, gamma], [width], [k], [p]]
rough: {tol: 1e-2}
no_effect:
  - {of: [width], when: {kernel: linear}}
  - {of: [mu, k], when: {all_labeled: true}}
