# A deep baseline in PyTorch, which the `python` on your PATH must have.
label: Deep mean fusion
method: command
run: [python, train.py, --data, "{data}", --split, "{split}", --out, "{scores}", --seed, "{seed}",
      --lr, "{lr}", --dropout, "{dropout}"]
probabilities: true
# The best of four settings on the validation part of the first split of incomplete Corel5k.
lr: 0.001
dropout: 0.7
grid:
  lr: [0.0003, 0.001, 0.003]
  dropout: [0.5, 0.7, 0.8]
