"""What a docstring lists, and whether a fitted estimator agrees with it."""

import inspect

from docstring_parser import DocstringStyle, parse

import rmsl_cli as rmsl


def entries_of(target, kind):
    """The entries under Parameters ("param") or Attributes ("attribute") of its docstring."""
    # A method that overrides another may leave the explanation to it. A class may not.
    text = target.__doc__ if inspect.isclass(target) else inspect.getdoc(target)
    assert text, f"{target.__qualname__} has no docstring"
    docstring = parse(text, DocstringStyle.NUMPYDOC)
    return [entry for entry in docstring.params if entry.args[0] == kind]


def assert_fitted_attributes_are_documented(model):
    """The docstring lists just the fitted attributes that the model has."""
    entries = entries_of(type(model), "attribute")
    listed = {name for entry in entries for name in entry.arg_name.split(", ")}
    fitted = {name for name in vars(model) if name.endswith("_") and not name.startswith("_")}
    assert listed == fitted, (
        f"under Attributes, the docstring of {type(model).__name__} must add "
        f"{sorted(fitted - listed)} and drop {sorted(listed - fitted)}"
    )
    if isinstance(model, rmsl.EarlyFusion):
        assert_fitted_attributes_are_documented(model.estimator_)
