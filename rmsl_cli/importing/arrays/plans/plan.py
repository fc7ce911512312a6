"""What a plan says. `parsing` reads one from YAML, and `printing` writes one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.variables import ReadOptions, Variable

PARTS = ("train", "validation", "test")
# In place of a list of ids: the array has the rows of the labels, in their order.
AS_LABELS: Final = "labels"
# In place of a split: each run draws its own, whatever the table of tags says.
NO_SPLIT: Final = "none"
# The options of `import arrays` that are keys of a plan, each with its field of ReadOptions.
OPTION_KEYS = {
    "samples": "samples",
    "unknown_label": "unknown_label",
    "by_position": "by_position",
    "label_count": "label_count",
    "labels_first": "labels_first",
    "encoding": "encoding",
    "sheet": "sheet",
    "separator": "separator",
    "decimal": "decimal",
    "header": "header",
    "image_column": "image_column",
    "split_column": "split",
    "tag_columns": "tag_columns",
    "ignore_columns": "ignore_columns",
    "tag_separator": "tag_separator",
    "min_score": "min_score",
    "no_scores": "no_scores",
    "difficult": "difficult",
    "tags_from": "tags_from",
    "allow_labels_in_views": "allow_labels_in_views",
    "allow_twins": "allow_twins",
}


class Reference(NamedTuple):
    """An array as a plan names it, FILE:NAME. A file's only array needs no name."""

    file: str
    name: str = ""

    @classmethod
    def to(cls, variable: Variable) -> "Reference":
        return cls(variable.file.origin, "/".join(variable.path))

    def __str__(self) -> str:
        return f"{self.file}:{self.name}" if self.name else self.file


# An array in each part of the split, or under None the array of all the images.
Stored = dict[str | None, Reference]
# An array's ids: a stored list, those of the labels, or its row numbers, counted from 0 or 1.
StatedIds = Stored | Literal["labels"] | int


@dataclass(frozen=True)
class SplitLists:
    """A split that lists the images of each part, by their rows, their ids or a mask.

    `first_row` is the number of the first row. `rest` is the part of the images in no list.
    """

    parts: dict[str, list[Reference]]
    first_row: int | None = None
    rest: str | None = None


@dataclass(frozen=True)
class Plan:
    """The section `arrays` of a plan; see docs/plans.md.

    `ids` has an entry under a view's name, under "labels" or under "split".
    """

    labels: Stored
    views: dict[str, Stored] = field(default_factory=dict)
    classes: Reference | Stored | list[str] | None = None
    split: Reference | SplitLists | Literal["none"] | None = None
    ids: dict[str, StatedIds] = field(default_factory=dict)
    labeled: Stored | None = None
    class_vectors: dict[str, Reference] = field(default_factory=dict)
    folds: Reference | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    def references(self) -> Iterator[Reference]:
        """Every array and file that the plan names."""
        by_image = self.labels, *self.views.values(), *self.ids.values(), self.labeled
        for stored in (*by_image, self.classes):
            if isinstance(stored, dict):
                yield from stored.values()
        if isinstance(self.split, SplitLists):
            for listed in self.split.parts.values():
                yield from listed
        for single in (self.classes, self.split, self.folds, *self.class_vectors.values()):
            if isinstance(single, Reference):
                yield single


class Unclear(InputError):
    """The files can be read in several ways, and one line of the plan decides.

    `plan` takes one of those ways. `remarks` has a comment for some of its lines, by keys such as
    "labels" or "ids.FC7". Whoever knows the plan's folder shows it, with `printing.showing_plans`.
    """

    def __init__(self, message: str, plan: Plan, remarks: dict[str, str]) -> None:
        super().__init__(message)
        self.plan = plan
        self.remarks = remarks
