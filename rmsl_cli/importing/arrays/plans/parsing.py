"""Reading a plan from its YAML file. Values are text, so a class may be called `no` or `010`."""

import codecs
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from rmsl_cli.data.file_format import ALLOWANCES
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.importing.arrays.plans.plan import (
    AS_LABELS,
    NO_SPLIT,
    OPTION_KEYS,
    PARTS,
    Plan,
    Reference,
    SplitLists,
    StatedIds,
    Stored,
)
from rmsl_cli.importing.arrays.variables import ReadOptions
from rmsl_cli.importing.formats import PHOTO_LAYOUTS
from rmsl_cli.importing.tables.table import SPELT_MARKS
from rmsl_cli.utils.text import read_whole, text_of, tidy

_ARRAY_KEYS = ("views", "labels", "classes", "split", "ids", "labeled", "class_vectors", "folds")
_FLAGS = ("by_position", "labels_first", "no_scores", *ALLOWANCES)
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_CHOICES = {
    "samples": ("rows", "columns"),
    "unknown_label": ("-1", "0", "none"),
    "decimal": (".", ","),
    "header": ("yes", "no"),
    "difficult": ("unknown", "positive", "negative"),
    "tags_from": tuple(PHOTO_LAYOUTS),
}
_NULL = "tag:yaml.org,2002:null"


class _YamlValue(NamedTuple):
    """A value of the file, under its dotted key."""

    node: yaml.Node
    key: str
    path: Path

    def error(self, problem: object) -> InputError:
        line = self.node.start_mark.line + 1
        return InputError(f"{self.path}, line {line}: {self.key or 'the plan'} {problem}")

    @property
    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    def text(self) -> str:
        if not self.is_text:
            raise self.error("must be one value, such as features.h5:X, with no blank after the :.")
        return str(self.node.value)

    def choice(self, valid: Collection[str]) -> str:
        if self.text().lower() not in valid:
            raise self.error(f"is '{self.text()}'. Write one of: {', '.join(valid)}.")
        return self.text().lower()

    def items(self) -> list["_YamlValue"]:
        """The items of a list, or the value alone."""
        return [self._replace(node=node) for node in self.node.value] if self.is_list else [self]

    def entries(self, valid: Collection[str] | None = None) -> dict[str, "_YamlValue"]:
        """The entries of a mapping, less those that are null."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("must hold keys and values, each as KEY: VALUE.")
        entries = {}
        for key_node, node in self.node.value:
            at_key = self._replace(node=key_node)
            key = at_key.text()
            if key in entries:
                raise at_key.error(f"has the key '{key}' twice. Remove or rename one.")
            if valid is not None and key not in valid:
                raise at_key.error(f"has an {unknown_name('key', key, valid)}")
            entries[key] = _YamlValue(node, f"{self.key}.{key}".lstrip("."), self.path)
        return {key: value for key, value in entries.items() if value.node.tag != _NULL}

    def reference(self) -> Reference:
        """FILE or FILE:NAME. Either may hold a colon, so the file is the longest that exists."""
        text = self.text()
        ends = [len(text), *(at for at in reversed(range(1, len(text))) if text[at] == ":")]
        for end in ends:
            file = os.path.join(self.path.parent, os.path.expanduser(text[:end]))
            file = str(Path(file))
            name = text[end + 1 :].strip("/")
            # A member of an archive cannot be looked for yet, and has no colon.
            if os.path.exists(file) or (":" not in text[:end] and holder_of(file) is not None):
                return Reference(file, name)
        raise self.error(
            f"names {file}, which does not exist. Paths are relative to the plan's own folder."
        )

    def stored(self) -> Stored:
        if self.is_text:
            return {None: self.reference()}
        if self.is_list:
            raise self.error("must be FILE:NAME, or {train: FILE:NAME, test: FILE:NAME}.")
        entries = self.entries(PARTS)
        if len(entries) < 2:
            raise self.error("needs at least two parts, such as train and test, or no part at all.")
        return {part: entries[part].reference() for part in PARTS if part in entries}


def holder_of(file: str) -> Path | None:
    """What must be opened to find a file: itself, its archive, or the folder that a * is in."""
    if os.path.exists(file):
        return Path(file)
    nearest = next((parent for parent in Path(file).parents if parent.exists()), None)
    return nearest if nearest and (nearest.is_file() or "*" in file) else None


def plan_text(path: Path) -> str:
    """The text of a plan's file."""
    if not path.is_file():
        raise InputError(f"the plan {path} is {'a folder' if path.is_dir() else 'missing'}.")
    with path.open("rb") as stream:
        return text_of(read_whole(stream, path), str(path))


def read_plan(path: Path, text: str | None = None) -> Plan:
    """The plan in a file, or in its future `text`. Other keys than `arrays` are for the config."""
    try:
        root = yaml.compose(text or plan_text(path), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line} is not YAML ({error.problem}). Indent with spaces, and put a "
            "value that has a comma, a bracket or a * in quotes."
        ) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML ({error}). Save it as plain text.") from error
    top = _YamlValue(root, "", path).entries() if isinstance(root, yaml.MappingNode) else {}
    if "arrays" not in top:
        raise InputError(
            f"{path} is no plan: it has no key 'arrays'. Have one proposed with: "
            "rmsl-data import arrays FILES --out mine.yaml"
        )
    _check_indented(top)
    given = top["arrays"].entries([*_ARRAY_KEYS, *OPTION_KEYS])
    if "labels" not in given:
        raise top["arrays"].error("names no labels. Add a line such as labels: labels.h5:Y")
    # They are keys of a run too, so they may also stand beside `arrays`.
    options = {key: top[key] for key in ALLOWANCES if key in top}
    options |= {key: value for key, value in given.items() if key in OPTION_KEYS}
    views = given["views"].entries() if "views" in given else {}
    vectors = given["class_vectors"].entries(views) if "class_vectors" in given else {}
    return Plan(
        labels=given["labels"].stored(),
        views={name: value.stored() for name, value in views.items()},
        classes=_classes(given["classes"]) if "classes" in given else None,
        split=_split(given["split"]) if "split" in given else None,
        ids=_ids(given["ids"], views) if "ids" in given else {},
        labeled=given["labeled"].stored() if "labeled" in given else None,
        class_vectors={view: value.reference() for view, value in vectors.items()},
        folds=given["folds"].reference() if "folds" in given else None,
        options=ReadOptions(**{OPTION_KEYS[key]: _option(key, options[key]) for key in options}),
    )


def _check_indented(top: dict[str, _YamlValue]) -> None:
    for key, value in top.items():
        # As a list, `views` is a key of the dataset's config.
        may_stand_beside = key in ALLOWANCES or (key == "views" and value.is_list)
        if key in (*_ARRAY_KEYS, *OPTION_KEYS) and not may_stand_beside:
            raise value.error("belongs under arrays. Indent it as far as the other keys there.")


def _classes(value: _YamlValue) -> Reference | Stored | list[str]:
    if value.is_list:
        return [tidy(item.text()) for item in value.items()]
    return value.reference() if value.is_text else value.stored()


def _split(value: _YamlValue) -> Reference | SplitLists | Literal["none"]:
    if value.is_text:
        return NO_SPLIT if value.text() == NO_SPLIT else value.reference()
    entries = value.entries([*PARTS, "first_row", "rest"])
    parts = {
        part: [item.reference() for item in entries[part].items()]
        for part in PARTS
        if part in entries and entries[part].items()
    }
    if not {"train", "test"} & set(parts):
        raise value.error("must list the images of train, of test, or of both.")
    first_row = int(entries["first_row"].choice(("0", "1"))) if "first_row" in entries else None
    rest = entries["rest"].choice(("train", "test", "unused")) if "rest" in entries else None
    return SplitLists(parts, first_row, rest)


def _ids(value: _YamlValue, views: Collection[str]) -> dict[str, StatedIds]:
    keys = set() if value.is_text else set(value.entries())
    if value.is_text or (keys and keys <= set(PARTS) - set(views)):
        return {"labels": value.stored()}
    ids: dict[str, StatedIds] = {}
    for key, entry in value.entries([*views, "labels", "split"]).items():
        word = entry.text() if entry.is_text else None
        if word in ("0", "1"):
            ids[key] = int(word)
        elif word == AS_LABELS and key != "labels":
            ids[key] = AS_LABELS
        else:
            ids[key] = entry.stored()
    return ids


def _option(key: str, value: _YamlValue) -> Any:
    if key in _FLAGS:
        return _TRUTH[value.choice(_TRUTH)]
    if key in _CHOICES:
        return value.choice(_CHOICES[key])
    if key in ("tag_columns", "ignore_columns"):
        texts = [item.text() for item in value.items()]
        return tuple(map(tidy, texts if value.is_list else texts[0].split(",")))
    text = SPELT_MARKS.get(value.text(), value.text()) if "separator" in key else value.text()
    try:
        if key == "encoding":
            codecs.lookup(text)
        if key == "min_score":
            return float(text)
    except (LookupError, ValueError):
        example = "windows-1251" if key == "encoding" else "0.5"
        raise value.error(f"is '{text}'. Write a value such as {example}.") from None
    if key == "label_count":
        if not (text.isdecimal() and int(text) > 0):
            raise value.error(f"is '{text}'. Write a whole number above 0.")
        return int(text)
    if key == "separator" and (len(text) != 1 or text in '"\r\n'):
        raise value.error(f"is '{text}'. Write one character, or tab, or space.")
    return text
