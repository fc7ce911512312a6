label: KPCA

grid:
  width: [0.32, 1, 3]
  n_components: [50, 100, 300]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[width], [n_components], [k]]
no_effect:
  - {of: [width], when: {kernel: linear}}
