"""Plans, which name the arrays of a dataset in a user's own files, and their one reader."""
