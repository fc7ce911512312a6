"""Estimators. They return scores and know nothing of files, Hydra or metrics."""
