label: RKMLH
reconstructed: true
target: binary

grid:
  # Each width costs an eigendecomposition; the other parameters share it.
  width: [0.32, 1]
  delta: [0.0012, 0.012, 0.12, 1.2, 12]
  n_groups: [50, 100, 200]
  k: [5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[width, k], [delta], [n_groups, k]]
no_effect:
  - {of: [width], when: {kernel: linear}}
  - {of: [n_groups], when: {constraints: classes}}
  - {of: [n_groups], when: {constraints: topics, single_label: true}}
