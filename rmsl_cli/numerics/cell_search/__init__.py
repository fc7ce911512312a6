"""Nearest neighbours within a large view, with no n x n matrix.

This is an inverted file index on the leading principal axes.

1. `cells` groups the images by k-means, and ranks the cells for each image.
2. `plan` tries the settings below on a sample of images, whose true neighbours are known.
3. `search` compares each image with those in its best cells, its probes, along the leading axes
   alone. That gives a shortlist, from which the exact distances choose the neighbours.

Throughout, a score is half a squared distance, less the query's own half squared length. Along the
leading axes it is |x|^2 / 2 - z(q) . z(x), where z gives the coordinates on those axes. The length
|x| is the whole one, so that only the inner product on the other axes is left out.
"""
