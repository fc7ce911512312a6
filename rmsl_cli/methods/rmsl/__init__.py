"""RMSL: its objective, its solvers and its estimators."""
