label: Centroid
shrink: 0
grid:
  shrink: [0, 1, 10]
