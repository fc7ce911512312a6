"""A reader for each format of tags."""
