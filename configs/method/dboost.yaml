name: dboost
label: DBoost
reconstructed: true
fusion: early
k: auto
n_components: 100
max_images: 20000
constraints: topics
n_groups: 100
n_gaussians: 50
n_rounds: 50
n_targets: 3
shrinkage: 0.1
reg: 2

grid:
  reg: [0.3, 2, 20]
  k: [1, 5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[reg], [k]]
