name: lfda
label: LFDA
reconstructed: true
fusion: early
k: auto
n_components: 200
max_images: 20000
constraints: topics
n_groups: 100
reg: 0.3
n_directions: 100

grid:
  reg: [0.01, 0.1, 0.3, 1, 3, 10]
  n_groups: [20, 50, 100, 200]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[reg], [n_groups], [k]]
