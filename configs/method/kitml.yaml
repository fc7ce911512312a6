name: kitml
label: KITML
reconstructed: true
fusion: early
k: auto
n_components: 300
max_images: 20000
constraints: topics
n_groups: 100
gamma: 0.03
n_pairs: 20000
max_iter: 200
tol: 1e-5
kernel: rbf
width: 1
n_landmarks: 5000

grid:
  gamma: [0.003, 0.03, 0.3]
  width: [0.32, 1, 3]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[gamma], [width], [k]]
