name: boostm
label: BoostM
reconstructed: true
fusion: early
k: auto
n_components: 100
max_images: 20000
constraints: topics
n_groups: 100
n_targets: 3
pool: 30
nu: 1e-7
n_rounds: 200

grid:
  pool: [10, 30, 100]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[pool], [k]]
