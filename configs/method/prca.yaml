name: prca
label: pRCA
reconstructed: true
fusion: early
k: auto
n_components: 100
max_images: 20000
constraints: topics
n_groups: 100
reg: 3
gamma: 10
n_rounds: 10

grid:
  reg: [0.3, 1, 3, 10]
  gamma: [1, 10, 100]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[reg], [gamma], [k]]
