"""Getting a dataset's files from where they are published."""
