"""The tags of photos, from any source."""
