"""A method that a Python caller has passed, as a config holds it."""

from dataclasses import dataclass, field
from typing import Any

from rmsl_cli.config.signatures import Signature


@dataclass(frozen=True)
class GivenMethod:
    """A method that was passed to `compare`.

    Attributes
    ----------
    node : dict
        The method's config.
    signature : Signature or None
        Its code, if no config in the catalog has that code.
    is_estimator : bool
        Whether it was passed as an object, whose parameters no dataset or protocol changes.
    changed : list of str
        The parameters that differ from their defaults, which tuning leaves alone.
    is_plain : bool
        Whether it is just the name of a config, with no other label.
    """

    node: dict[str, Any]
    signature: Signature | None = None
    is_estimator: bool = False
    changed: list[str] = field(default_factory=list)
    is_plain: bool = False
