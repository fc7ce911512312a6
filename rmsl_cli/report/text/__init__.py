"""The words of captions and notes, and their escaping."""
