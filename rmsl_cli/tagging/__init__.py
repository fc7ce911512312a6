"""The work behind `rmsl-tag`: keywords for a collection, from names and a few answers.

`answers` holds what a person has said. The page, `hand_edits` and `brought` files all add to one
`history`, which the `answer_log` keeps on disk. `opening` makes a `session`, which teaches it to
the labelling loop. Its `outcome` goes into the `outputs`, such as the `contact_sheet`, and into the
photos' own keywords. With --review, the `server` shows a page whose requests `review` carries out.

A few words recur:

picture
    What a photo shows. Copies of a photo are one picture, and one row of every matrix.
signs
    A pictures x tags matrix with 1 for yes, -1 for no and 0 for unknown.
given tags
    Those that the command line names, through --tags, --tags-from or --names.
verdict
    A yes or no about one picture and one tag, from the review page or the contact sheet.
keyword
    A tag that a picture gets, because of a yes or because its probability reaches the threshold.
audit
    A check of randomly drawn keywords, which estimates their precision.
"""
