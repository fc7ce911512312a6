"""Overrides: key=value arguments in Hydra's grammar, sweeps included, and Python's keywords."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override as HydraOverride
from hydra.core.override_parser.types import Quote, QuotedString, RangeSweep, ValueType
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from rmsl_cli.config.catalog import GROUPS, Catalog
from rmsl_cli.config.compose.references import escaped, has_reference
from rmsl_cli.config.compose.size import check_brackets
from rmsl_cli.errors import InputError
from rmsl_cli.utils.limits import NESTING, SWEEP_POINTS

# Hydra's grammar refuses many paths and names unless they are quoted, so these keys are quoted
# for the user: those of a path, of a name, and of a program with its arguments.
_PATH_KEY = re.compile(
    r"data_dir|out|store|(dataset|method|params\.[^.]+)\.path|dataset\.photos|hydra\.\w+\.dir"
)
_NAME_KEYS = ("dataset", "views")
_RUN_KEY = re.compile(r"(method|params\.[^.]+)\.run")
_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z0-9_+./-]*|glob\(.*\)")
# These configs cannot run without a further setting, so a glob takes them only by their names.
_INCOMPLETE_CONFIGS = ("external", "command", "file")
_LONGEST_KEY_SHOWN = 60


@dataclass(frozen=True)
class Override:
    """One key with one value.

    Attributes
    ----------
    key : str
        The dotted key, or the name of a group of configs.
    value : object
        The value, parsed.
    text : str
        The value in Hydra's grammar.
    sign : str
        Hydra's prefix: +, ++, ~ or none.
    """

    key: str
    value: Any
    text: str = ""
    sign: str = ""

    @property
    def line(self) -> str:
        """The setting as Hydra reads it."""
        return f"{self.sign}{self.key}={self.text}" if self.text else f"{self.sign}{self.key}"

    @property
    def removes(self) -> bool:
        return self.sign == "~"

    def apply_to(self, node: DictConfig) -> None:
        """Set or remove the key. A new key needs no +, since `Config` refuses unknown ones."""
        if not self.removes:
            OmegaConf.update(node, self.key, self.value, force_add=True)
            return
        parent_key, _, name = self.key.rpartition(".")
        parent = OmegaConf.select(node, parent_key) if parent_key else node
        if not OmegaConf.is_dict(parent) or name not in parent:
            raise InputError(f"~{self.key} removes a key that is not there.")
        del parent[name]


@dataclass(frozen=True)
class Argument:
    """A parsed argument, before the config has said whether the run is a sweep.

    Attributes
    ----------
    written : str
        The argument as it was given.
    key, sign : str
        As in `Override`.
    single : Override or None
        What it means in a single run. None if it is only valid in a sweep.
    swept : tuple of str
        The texts of its values in a sweep, if it is swept there. A path with commas is both: one
        path in a single run, and several in a sweep.
    """

    written: str
    key: str
    sign: str
    single: Override | None
    swept: tuple[str, ...] = ()

    def first_value(self) -> Override:
        """Its only value, or the first of several."""
        return self.single or self._parsed(self.swept[:1])[0]

    def values(self, is_sweep: bool) -> list[Override]:
        """One override for each value that it gives its key."""
        if is_sweep and self.swept:
            return self._parsed(self.swept)
        return [self.first_value()]

    def _parsed(self, texts: Sequence[str]) -> list[Override]:
        parser = OverridesParser.create()
        parsed = [parser.parse_override(f"key={text}") for text in texts]
        return [
            Override(self.key, each.value(), each.get_value_element_as_str(), self.sign)
            for each in parsed
        ]


def parse_arguments(arguments: Iterable[str], catalog: Catalog) -> list[Argument]:
    """Parse key=value arguments."""
    parser = OverridesParser.create(catalog.loader)
    return [_parse(argument, parser, catalog) for argument in arguments]


def values_by_key(arguments: Sequence[Argument], is_sweep: bool) -> dict[str, list[Override]]:
    """Each key's values: several if it is swept. A later argument wins over an earlier one."""
    latest = {argument.key: argument for argument in arguments}
    if is_sweep:
        counts = {key: len(argument.swept) for key, argument in latest.items() if argument.swept}
        SWEEP_POINTS.check(math.prod(counts.values()), " x ".join(counts))
    else:
        for argument in arguments:
            if argument.single is None:
                raise InputError(
                    f"{argument.written} gives several values. Add -m to sweep them, or write a "
                    "list in brackets, as in labeled_per_class=[1,5]."
                )
    return {key: argument.values(is_sweep) for key, argument in latest.items()}


def python_arguments(keywords: Mapping[str, Any]) -> list[Argument]:
    """The keywords of a Python call as arguments. None of them is swept or holds a reference."""
    arguments = []
    for key, given in keywords.items():
        value = _config_value(key, given)
        if key not in GROUPS:
            override = Override(key, value)
        elif not value:
            # As in experiment=None, which chooses nothing.
            continue
        elif isinstance(value, list):
            override = Override(key, value, f"[{','.join(value)}]")
        else:
            override = Override(key, value, str(value))
        arguments.append(Argument(f"{key}={given!r}", key, sign="", single=override))
    return arguments


def as_text(value: Any) -> str:
    """A config's value in Hydra's grammar."""
    if isinstance(value, list):
        return f"[{','.join(map(as_text, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{as_text(part)}" for key, part in value.items()) + "}"
    if isinstance(value, str):
        return _quoted(value)
    return "null" if value is None else str(value).lower()


def _parse(argument: str, parser: OverridesParser, catalog: Catalog) -> Argument:
    signed_key, equals, value = argument.partition("=")
    key = signed_key.lstrip("+~")
    sign = signed_key.removesuffix(key)
    if not key or (not equals and sign != "~"):
        raise InputError(f"'{argument}' is not a setting; write key=value, as in dataset=digits.")
    check_brackets(value, key)
    NESTING.check(key.count("."), key[:_LONGEST_KEY_SHOWN])

    # The parser refuses keys such as params.2pknn.k, and needs only a group's name, for glob().
    stand_in = key if key in catalog.files else "key"
    try:
        (parsed,) = parser.parse_overrides([f"{stand_in}={_with_quotes(key, value)}"])
    except HydraException:
        raise InputError(
            f"cannot read {argument}. If the value is text, its quotes must reach rmsl-run: "
            f"'{signed_key}=\"{value}\"'"
        ) from None
    if parsed.is_sweep_override():
        return Argument(argument, key, sign, single=None, swept=_sweep_texts(parsed, argument))

    text = parsed.get_value_element_as_str() if equals else ""
    single = Override(key, parsed.value(), text, sign)
    if _PATH_KEY.fullmatch(key) and _is_bare_text(value) and "," in value:
        paths = tuple(_quoted(path) for path in _split_at_commas(value))
        return Argument(argument, key, sign, single, swept=paths)
    return Argument(argument, key, sign, single)


def _with_quotes(key: str, value: str) -> str:
    """The value with quotes around the paths and names in it, unless the user wrote some."""
    is_flat_run = _RUN_KEY.fullmatch(key) and value.count("[") == 1
    is_bare_list = value.startswith("[") and not re.search("['\"$]", value)
    if is_bare_list and (key == "datasets" or is_flat_run):
        return as_text([item.strip() for item in value[1:-1].split(",")])
    if not _is_bare_text(value):
        return value
    if _PATH_KEY.fullmatch(key):
        return _quoted(value)
    if key in _NAME_KEYS and not _NEEDS_NO_QUOTES.fullmatch(value):
        names = _split_at_commas(value)
        return ",".join(
            name if _NEEDS_NO_QUOTES.fullmatch(name) else _quoted(name) for name in names
        )
    return value


def _is_bare_text(value: str) -> bool:
    """Whether a value is not quoted, a list, a reference or null."""
    return not value.startswith(("'", '"', "[")) and not has_reference(value) and value != "null"


def _split_at_commas(value: str) -> list[str]:
    return re.split(", *", value)


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _sweep_texts(parsed: HydraOverride, argument: str) -> tuple[str, ...]:
    sweep = parsed.value()
    if isinstance(sweep, RangeSweep):
        # Counted before Hydra lists the values.
        if not sweep.step:
            raise InputError(f"cannot sweep {argument}: its step is 0. Give another.")
        SWEEP_POINTS.check(((sweep.stop or 0) - (sweep.start or 0)) / sweep.step, argument)
    try:
        texts = list(parsed.sweep_string_iterator())
    except HydraException as error:
        raise InputError(f"cannot sweep {argument}: {error}") from None
    if parsed.value_type == ValueType.GLOB_CHOICE_SWEEP:
        texts = [text for text in texts if text not in _INCOMPLETE_CONFIGS or text in argument]
    if not texts:
        raise InputError(f"{argument} gives no value to sweep.")
    return tuple(texts)


def _config_value(key: str, value: Any) -> Any:
    """A Python value as a config holds it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _config_value(f"{key}.{name}", part) for name, part in value.items()}
    if isinstance(value, str | os.PathLike):
        return escaped(os.fspath(value))
    if isinstance(value, Iterable):
        return [_config_value(key, part) for part in value]
    if value is None or isinstance(value, int | float):
        return value
    hint = " Name it first with rmsl_cli.metrics.add_measure." if "measure" in key else ""
    raise InputError(f"{key} must be a number, a word or a list of them, not {value!r}.{hint}")
