name: lmnn
label: LMNN
reconstructed: true
fusion: early
k: auto
n_components: 100
max_images: 20000
constraints: topics
n_groups: 100
learning_rate: 0.03
n_steps: 100
batch_size: 128
n_targets: 3
mu: 0.5

grid:
  learning_rate: [0.003, 0.01, 0.03, 0.1]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[learning_rate], [k]]
