"""RMSL: its objective, its solvers and its estimators.

To follow the default solver, read the modules in this order:

1. `objective`: the function that is minimised, and the symbols that all the others use.
2. `joint`: reweighting and conjugate gradients, with the derivation of the preconditioner.
3. `coupling`: the preconditioner's small system for each image.
4. `dual` or `primal`: the preconditioner's ridge regression, in its two forms.

`paper` is the paper's Algorithm 1. `choice` picks a solver, and `estimator` runs it.
"""
