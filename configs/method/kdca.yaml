name: kdca
label: KDCA
reconstructed: true
fusion: early
k: auto
n_components: 300
max_images: 20000
constraints: topics
n_groups: 100
reg: 1
kernel: rbf
width: 1
n_landmarks: 5000

grid:
  reg: [0.01, 0.1, 0.3, 1, 3, 10]
  width: [0.32, 1, 3]
  n_groups: [20, 50, 100, 200]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[reg], [width], [n_groups], [k]]
