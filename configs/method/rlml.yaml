label: RLML
reconstructed: true
kernel: linear
delta: 1.2

grid:
  delta: [0.012, 0.12, 1.2, 12, 120, 1200]
  semantic_rank: [30, 60, 100, 300]
  k: [5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[delta, k], [semantic_rank, k]]
no_effect:
  - {of: [semantic_rank], when: {target: binary}}
