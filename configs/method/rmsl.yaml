label: RMSL

# The paper's grids. Each stage searches its parameters together, after the stages before it.
grid:
  mu: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  gamma: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  lambda: [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
  p: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9]
  q: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9]
stages: [[mu, gamma], [lambda], [p], [q]]
# What a parameter is held at until its stage comes; without an entry, its value above.
start: {lambda: 1, p: 1, q: 1}
# What the candidates of a race are fitted with. The chosen one is then fitted in full.
rough: {tol: 1e-2}
# The cases in which a parameter changes nothing, and so is not searched.
no_effect:
  - {of: [lambda, q], when: {n_views: 1}}
  - {of: [q], when: {lambda: 0}}
  - {of: [mu, lambda, q], when: {all_labeled: true}}
