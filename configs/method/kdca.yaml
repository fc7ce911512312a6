label: KDCA
reconstructed: true

grid:
  reg: [0.01, 0.1, 0.3, 1, 3, 10]
  width: [0.32, 1, 3]
  n_groups: [20, 50, 100, 200]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[reg], [width], [n_groups], [k]]
no_effect:
  - {of: [width], when: {kernel: linear}}
  - {of: [n_groups], when: {constraints: classes}}
  - {of: [n_groups], when: {constraints: topics, single_label: true}}
