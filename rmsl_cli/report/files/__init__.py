"""The output folder and its files, written and read."""
