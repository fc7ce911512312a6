"""From photos to views: one row of features for each photo.

`photos` finds the files and `decoding` reads them. An `Encoder` turns decoded photos into rows,
either from dense SIFT (`sift`) or with a pretrained network (`networks`). A `Collection`
runs encoders over many photos and caches the rows. `views` chooses encoders by name, and
`extraction` writes their rows to a dataset file.

The work of `rmsl-data extract` starts in `extract_job`, and that of `rmsl-data get` in `getting`.
`imported_photos` makes the views of an import that has photos.
"""
