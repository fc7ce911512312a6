"""Precomputed features: `guessing` proposes a plan, and `plans` carries it out."""
