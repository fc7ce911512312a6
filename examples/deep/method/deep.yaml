# A deep baseline in PyTorch, which the `python` on your PATH must have.
label: Deep mean fusion
method: command
run: [python, train.py, --data, "{data}", --split, "{split}", --out, "{scores}", --seed, "{seed}",
      --lr, "{lr}", --dropout, "{dropout}"]
probabilities: true
lr: 0.001
dropout: 0.5
grid:
  lr: [0.0003, 0.001, 0.003]
  dropout: [0.3, 0.5, 0.7]
