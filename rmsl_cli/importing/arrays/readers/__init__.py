"""A reader for each format of arrays."""
