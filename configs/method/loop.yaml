label: Loop

grid: {}
stages: []
