"""The dataset file, the built-in dataset and the importers."""
