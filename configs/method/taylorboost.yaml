name: taylorboost
label: TaylorBoost
reconstructed: true
fusion: early
n_rounds: 100
max_step: 1

# The paper tunes nothing here.
grid: {}
stages: []
