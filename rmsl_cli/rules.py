"""The values that a parameter or a config key may take."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError, unknown_name


@dataclass(frozen=True)
class Number:
    """The rule that a value is a finite number in a range.

    Parameters
    ----------
    low : float, default=-inf
        The lower limit.
    high : float, default=inf
        The upper limit, which is itself allowed.
    above_low : bool, default=False
        Whether the value must be greater than `low`. Otherwise it may equal it.
    whole : bool, default=False
        Whether the value must be a whole number.
    also : tuple of str or None, default=()
        Other values that are allowed, such as "auto" or None.

    Examples
    --------
    >>> from rmsl_cli.rules import Number
    >>> rule = Number(1, whole=True, also=("auto",))
    >>> rule.check("n_neighbours", 5.0)
    5
    >>> print(rule)
    a whole number >= 1, or auto
    """

    low: float = -math.inf
    high: float = math.inf
    above_low: bool = False
    whole: bool = False
    also: tuple[str | None, ...] = ()

    def check(self, key: str, value: Any) -> Any:
        """Check a value, and return it in a standard form, so that 1, 1.0 and 1e0 are one value.

        Parameters
        ----------
        key : str
            The name of the parameter, for the message.
        value : object
            The value to check.

        Returns
        -------
        int, float, str or None
            An int if `whole` is set, and a float otherwise. A value in `also` is left as it is.

        Raises
        ------
        InputError
            If the value breaks the rule.
        """
        if (value is None or isinstance(value, str)) and value in self.also:
            return value
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not is_number or not self._allows(float(value)):
            raise InputError(f"{key}={value!r} is out of range: it must be {self}.")
        number = float(value)
        return int(number) if self.whole else number

    def _allows(self, number: float) -> bool:
        if not math.isfinite(number):
            return False
        if self.whole and not number.is_integer():
            return False
        if self.above_low and number == self.low:
            return False
        return self.low <= number <= self.high

    def __str__(self) -> str:
        limits = []
        if self.low > -math.inf:
            relation = ">" if self.above_low else ">="
            limits.append(f"{relation} {self.low:g}")
        if self.high < math.inf:
            limits.append(f"<= {self.high:g}")
        text = "a whole number" if self.whole else "a number"
        if limits:
            text += " " + " and ".join(limits)
        for word in self.also:
            text += ", or null" if word is None else f", or {word}"
        return text


class Choice:
    """The rule that a value is one of a few options.

    Parameters
    ----------
    *options : object
        The allowed values. Their types count too, so 1 does not match True.

    Examples
    --------
    >>> from rmsl_cli.rules import Choice
    >>> Choice("linear", "rbf").check("kernel", "rbf")
    'rbf'
    """

    def __init__(self, *options: Any) -> None:
        self.options = options

    def check(self, key: str, value: Any) -> Any:
        """Check a value, and return the option that it matches.

        Parameters
        ----------
        key : str
            The name of the parameter, for the message.
        value : object
            The value to check. A NumPy scalar counts as the plain Python value.

        Returns
        -------
        object
            The matching option.

        Raises
        ------
        InputError
            If no option matches. The message suggests the nearest one.
        """
        if isinstance(value, np.generic):
            value = value.item()
        for option in self.options:
            if type(option) is type(value) and option == value:
                return option
        names = ["null" if option is None else str(option).lower() for option in self.options]
        raise unknown_name(f"value of {key}", str(value), names)


Rule = Number | Choice

POSITIVE = Number(0, above_low=True)
NON_NEGATIVE = Number(0)
FRACTION = Number(0, 1)
COUNT = Number(1, whole=True)
SEED = Number(0, whole=True)
FLAG = Choice(True, False)
