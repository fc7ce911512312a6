mode: validation  # cross-validation over the labelled training images
