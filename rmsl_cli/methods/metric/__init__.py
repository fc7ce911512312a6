"""RKML's metric-learning baselines: a learned distance, then the neighbours' vote."""
