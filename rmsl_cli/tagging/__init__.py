"""Tagging a collection of photos from a few tagged ones."""
