# @package _global_
exhibits:
  table4:
    kind: table
    title: "Table IV: every combination of views"
    protocol: rmsl
    dataset_in: row
    with: {labeled_per_class: 15}
    panels: {views: sizes}
    rows: {methods: [rmsl]}
    columns: {views: combinations}
    compare: row_across_panels
    published: true
