label: LFDA
reconstructed: true

grid:
  reg: [0.01, 0.1, 0.3, 1, 3, 10]
  n_groups: [20, 50, 100, 200]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[reg], [n_groups], [k]]
no_effect:
  - {of: [n_groups], when: {constraints: classes}}
  - {of: [n_groups], when: {constraints: topics, single_label: true}}
