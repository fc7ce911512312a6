# @package _global_
exhibits:
  table1:
    kind: table
    title: "Table I: RMSL and SFSS on single views and on pairs"
    caption: "ef: early fusion; lf: late fusion. l × c: l labelled images for each of the c classes."
    protocol: rmsl
    datasets: [nuswide]
    dataset_in: file
    with: {labeled_per_class: [1, 3, 5, 10, 15]}
    panels: {methods: [rmsl, sfss]}
    rows: {setting: labeled_per_class, label: "{} × c"}
    columns: {views: singles_and_pairs}
    row_label: Labelled
    compare: row_across_panels
    published: true
    convergence: true
