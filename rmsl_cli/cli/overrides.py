"""Reading key=value arguments, and expanding a sweep into one list of them per job."""

import re
from collections.abc import Sequence

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from rmsl_cli.errors import InputError

_PATH_KEYS = ("dataset.path", "data_dir", "out", "store")
_NAME_KEYS = ("dataset", "views")
_PLAIN = re.compile(r"[A-Za-z0-9_+./-]*")


def key_of(override: str) -> str:
    """The dotted key of an override, without +, ++ or ~."""
    return override.partition("=")[0].lstrip("+~")


def value_of(override: str) -> str:
    """The value of an override as the user would write it."""
    return override.partition("=")[2].strip("'\"")


def _quoted(text: str) -> str:
    escaped = re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + ("\\'" if m[2] else ""), text)
    return f"'{escaped}'"


def _normalised(argument: str, multirun: bool) -> str:
    """Quote paths and names that Hydra's grammar would refuse, and let `params.` add keys."""
    key, equals, value = argument.partition("=")
    if not equals and not key.startswith("~"):
        raise InputError(f"'{argument}' is not a setting; write key=value, as in dataset=digits.")
    if key.startswith("params."):
        # Hydra's keys cannot start with a digit, as 2pknn does; the composer drops the mark.
        return "++" + re.sub(r"^params\.(?=\d)", "params._", argument)
    if key == "datasets" and value[:1] == "[" and not re.search("['\"$]", value):
        return f"datasets=[{','.join(_quoted(name.strip()) for name in value[1:-1].split(','))}]"
    literal = value[:1] not in ("'", '"', "[") and "${" not in value and value != "null"
    if literal and (key in _PATH_KEYS or (key in _NAME_KEYS and not _PLAIN.fullmatch(value))):
        parts = value.split(",") if multirun or key in _NAME_KEYS else [value]
        plain = key in _NAME_KEYS
        return (
            f"{key}={','.join(p if plain and _PLAIN.fullmatch(p) else _quoted(p) for p in parts)}"
        )
    return argument


def expand_sweep(
    arguments: Sequence[str], multirun: bool
) -> list[tuple[list[str], dict[str, str]]]:
    """Each job's overrides, and the values that set it apart from the other jobs."""
    parser, overrides = OverridesParser.create(), []
    for argument in arguments:
        try:
            overrides.append(parser.parse_override(_normalised(argument, multirun)))
        except HydraException:
            key, _, value = argument.partition("=")
            raise InputError(
                f"cannot read {argument}. If the value is text, its quotes must reach rmsl-run: "
                f"'{key}=\"{value}\"'"
            ) from None
    swept = [override for override in overrides if override.is_sweep_override()]
    if not multirun and swept:
        raise InputError(
            f"{swept[0].input_line} gives several values. Add -m to sweep them, or write a list "
            "in brackets, as in labeled_per_class=[1,5]."
        )
    try:
        jobs = BasicSweeper.split_arguments(overrides, None)[0]
    except HydraException as error:
        raise InputError(f"cannot sweep: {error}") from None
    keys = {override.key_or_group for override in swept}
    return [(job, {key_of(o): value_of(o) for o in job if key_of(o) in keys}) for job in jobs]
