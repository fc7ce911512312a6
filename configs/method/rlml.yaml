name: rlml
label: RLML
reconstructed: true
kernel: linear
width: auto
delta: 1.2
rank: null
semantic_rank: 100
weighting: log-entropy
target: semantic
constraints: topics
n_groups: 100
n_landmarks: 5000
k: 100
vote: weighted

grid:
  delta: [0.012, 0.12, 1.2, 12, 120, 1200]
  semantic_rank: [30, 60, 100, 300]
  k: [5, 10, 20, 50, 100, 200, 300, 500, 800, 1200]
stages: [[delta, k], [semantic_rank, k]]
