# @package _global_
# The training labels play a person, who answers one question at a time.
exhibits:
  loop-table: &loop
    kind: table
    title: "F1 and MAP against answers, for each way of asking"
    caption: "The collection is the training images, with their answered pairs."
    dataset_in: file
    with: {labeled_per_class: all}
    panels:
      variants:
        - {label: "F1, collection", measure: macro_f1, scored_on: train}
        - {label: "MAP, collection", measure: map, scored_on: train}
        - {label: "F1, test images", measure: macro_f1}
        - {label: "MAP, test images", measure: map}
    rows:
      variants:
        - {label: Loop, method: loop}
        - {label: "Loop, random questions", method: loop, params: {questions: random}}
        - {label: Uncertainty sampling, method: uncertainty_sampling}
    columns: {param: answers, values: [0, 5, 10, 20, 40]}
    column_label: Answers a tag
  loop:
    <<: *loop
    kind: lines
