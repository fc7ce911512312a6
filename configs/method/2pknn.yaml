name: 2pknn
label: 2PKNN
reconstructed: true
k: 4
decay: 30
balance: 0
distance: auto

# balance stays at the paper's 0 unless it is set or added to a stage.
grid:
  k: [1, 2, 3, 4, 5]
  decay: [5, 10, 20, 30, 50, 100]
  balance: [0, 0.25, 0.5, 0.75, 1]
stages: [[k, decay]]
