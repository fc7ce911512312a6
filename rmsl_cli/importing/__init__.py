"""From a user's files, or a download, to a dataset. `import_job` leads an import."""
