"""One module for each format or layout that people bring; formats.py lists them."""
