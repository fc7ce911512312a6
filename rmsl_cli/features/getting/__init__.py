"""From a dataset's name to its file: `order` checks the request, and `making` carries it out."""
