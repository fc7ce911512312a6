"""Splits and measures, the same for every method."""
