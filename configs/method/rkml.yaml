label: RKML

grid:
  # Each width costs an eigendecomposition; the other parameters share it.
  width: [0.32, 1]
  delta: [0.0012, 0.012, 0.12, 1.2, 12]
  semantic_rank: [30, 60, 100, 300]
  k: [5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[width, k], [delta], [semantic_rank, k]]
no_effect:
  - {of: [width], when: {kernel: linear}}
  - {of: [semantic_rank], when: {target: binary}}
