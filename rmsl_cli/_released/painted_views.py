"""What `data.painted` had in release f73527c."""

from rmsl_cli.data.dataset import warn_of_painted_views

__all__ = ["warn_of_painted_views"]
