"""The dataset, its file, the built-in digits and the checks."""
