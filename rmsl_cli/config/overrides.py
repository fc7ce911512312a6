"""Reading key=value arguments in Hydra's grammar, sweeps included."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override as HydraOverride
from hydra.core.override_parser.types import RangeSweep, ValueType
from hydra.errors import HydraException

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.size import check_brackets
from rmsl_cli.errors import InputError
from rmsl_cli.limits import NESTING, SWEEP_POINTS

_PATH_KEY = re.compile(
    r"data_dir|out|store|(dataset|method|params\.[^.]+)\.path|dataset\.photos|hydra\.\w+\.dir"
)
_RUN_KEY = re.compile(r"(method|params\.[^.]+)\.run")
_NAME_KEYS = ("dataset", "views")
# A glob leaves these configs out unless it spells their names.
_NEED_A_PATH = ("external", "command", "file")
_PLAIN = re.compile(r"[A-Za-z0-9_+./-]*|glob\(.*\)")


@dataclass(frozen=True)
class Override:
    """One setting. `sign` is Hydra's +, ++ or ~, and `text` the value in Hydra's grammar."""

    key: str
    value: Any
    text: str = ""
    sign: str = ""

    @property
    def line(self) -> str:
        """The setting as Hydra reads it."""
        return f"{self.sign}{self.key}={self.text}" if self.text else f"{self.sign}{self.key}"


def _quoted(text: str) -> str:
    escaped = re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + ("\\'" if m[2] else ""), text)
    return f"'{escaped}'"


def _normalised(key: str, value: str, multirun: bool) -> str:
    """Quote paths and names that Hydra's grammar would refuse."""
    is_list_of_texts = key == "datasets" or (_RUN_KEY.fullmatch(key) and value.count("[") == 1)
    if is_list_of_texts and value[:1] == "[" and not re.search("['\"$]", value):
        return f"[{','.join(_quoted(name.strip()) for name in value[1:-1].split(','))}]"
    literal = value[:1] not in ("'", '"', "[") and "${" not in value and value != "null"
    is_name = key in _NAME_KEYS
    if literal and (_PATH_KEY.fullmatch(key) or (is_name and not _PLAIN.fullmatch(value))):
        parts = re.split(", *", value) if multirun or is_name else [value]
        return ",".join(p if is_name and _PLAIN.fullmatch(p) else _quoted(p) for p in parts)
    return value


def read_arguments(
    arguments: Sequence[str], multirun: bool, catalog: Catalog
) -> dict[str, list[Override]]:
    """By key, each setting's values: several if it is swept. A later argument wins."""
    parser, read = OverridesParser.create(catalog.loader), {}
    for argument in arguments:
        signed, equals, value = argument.partition("=")
        key = signed.lstrip("+~")
        sign = signed.removesuffix(key)
        if not key or (not equals and sign != "~"):
            raise InputError(
                f"'{argument}' is not a setting; write key=value, as in dataset=digits."
            )
        check_brackets(value, key)
        NESTING.check(key.count("."), key[:60])
        # Only a group's name matters to the parser, which refuses keys such as params.2pknn.k.
        name = key if key in catalog.files else "key"
        try:
            (parsed,) = parser.parse_overrides([f"{name}={_normalised(key, value, multirun)}"])
        except HydraException:
            raise InputError(
                f"cannot read {argument}. If the value is text, its quotes must reach rmsl-run: "
                f"'{signed}=\"{value}\"'"
            ) from None
        read[key] = sign, equals, parsed, _sweep_texts(parsed, argument)
        if parsed.is_sweep_override() and not multirun:
            raise InputError(
                f"{argument} gives several values. Add -m to sweep them, or write a list in "
                "brackets, as in labeled_per_class=[1,5]."
            )
    swept = {key: len(texts) for key, (*_, texts) in read.items() if texts}
    SWEEP_POINTS.check(math.prod(swept.values()), " x ".join(swept))
    return {
        key: [
            Override(key, each.value(), each.get_value_element_as_str() if equals else "", sign)
            for each in [parser.parse_override(f"key={text}") for text in texts] or [parsed]
        ]
        for key, (sign, equals, parsed, texts) in read.items()
    }


def _sweep_texts(parsed: HydraOverride, argument: str) -> list[str]:
    if not parsed.is_sweep_override():
        return []
    if isinstance(sweep := parsed.value(), RangeSweep):
        if not sweep.step:
            raise InputError(f"cannot sweep {argument}: its step is 0. Give another.")
        SWEEP_POINTS.check(((sweep.stop or 0) - (sweep.start or 0)) / sweep.step, argument)
    try:
        texts = list(parsed.sweep_string_iterator())
    except HydraException as error:
        raise InputError(f"cannot sweep {argument}: {error}") from None
    if parsed.value_type == ValueType.GLOB_CHOICE_SWEEP:
        texts = [text for text in texts if text not in _NEED_A_PATH or text in argument]
    if not texts:
        raise InputError(f"{argument} gives no value to sweep.")
    return texts
