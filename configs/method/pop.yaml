name: pop
label: Pop

grid: {}
stages: []
