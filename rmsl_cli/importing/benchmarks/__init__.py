"""An importer for each benchmark's own files."""
