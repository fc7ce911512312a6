"""Proposing a plan for some files, by the names and shapes of their arrays."""
