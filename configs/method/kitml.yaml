label: KITML
reconstructed: true

grid:
  gamma: [0.003, 0.03, 0.3]
  width: [0.32, 1, 3]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[gamma], [width], [k]]
no_effect:
  - {of: [width], when: {kernel: linear}}
