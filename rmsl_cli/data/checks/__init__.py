"""The four checks that a dataset passes, however it was made. Each is a stop with a way on.

1. `accounted`: an array that could be a view, the labels or a split is used or left out by choice.
2. `joined`: arrays that carry ids are joined by them.
3. `answers`: no view holds the labels, and the split is not the classes.
4. `twins`: the test images are not among the training images.
"""
