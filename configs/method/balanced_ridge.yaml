label: Balanced ridge

grid:
  width: [0.5, 1, 2]
  alpha: [0.03, 0.1, 0.3, 1]
  balance: [0, 0.5, 0.75, 1, 1.25, 1.5, 2]
  power: [0.125, 0.25, 0.5]
stages: [[width, alpha], [balance, power]]
no_effect:
  - {of: [width], when: {kernel: linear}}
