name: mlkr
label: MLKR
reconstructed: true
fusion: early
k: auto
n_components: 100
max_images: 20000
learning_rate: 0.01
n_steps: 100
batch_size: 128

grid:
  learning_rate: [0.003, 0.01, 0.03, 0.1]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[learning_rate], [k]]
