name: kpca
label: KPCA
fusion: early
k: auto
n_components: 300
max_images: 20000
kernel: rbf
width: 1
n_landmarks: 5000

grid:
  width: [0.32, 1, 3]
  n_components: [50, 100, 300]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[width], [n_components], [k]]
