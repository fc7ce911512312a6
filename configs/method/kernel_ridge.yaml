label: Kernel ridge

grid:
  width: [0.25, 0.5, 1, 2, 4]
  alpha: [1e-3, 1e-2, 0.03, 0.1, 0.3, 1, 3, 10]
stages: [[width, alpha]]
no_effect:
  - {of: [width], when: {kernel: linear}}
