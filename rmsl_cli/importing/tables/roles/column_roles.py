"""The roles that a column can have, and the record of which column has which."""

import re
from dataclasses import dataclass, field
from typing import Literal

from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.roles.role_words import BOX_HEADINGS, ID_HEADING
from rmsl_cli.importing.tables.table import Column, TypedTable
from rmsl_cli.utils.text import listing

Role = Literal[
    "photo",
    "split",
    "tags",  # all of a photo's tags
    "tag",  # one of a photo's tags; the photo may have more rows
    "flag",  # whether the photo has the tag that heads the column
    "present",  # whether the photo has the row's tag
    "score",  # a detector's confidence in the row's tag
    "difficult",  # whether the row's box is marked so, as in Pascal VOC
    "class",  # among features: the row's one class
    "label",  # among features: a column that --label-count counts
    "numbers",
    "vectors",
    "other",  # among features: text, which may turn out to be the labels
    "not used",
    "rmsl-tag's notes",
]
# The option that overrules each role.
_OPTIONS: dict[Role, str] = {
    "photo": "--image-column",
    "split": "--split",
    "tags": "--tag-columns",
    "tag": "--tag-columns",
    "flag": "--tag-columns",
    "present": "--ignore-columns",
    "score": "--min-score",
    "difficult": "--difficult",
    "class": "--labels",
    "label": "--label-count",
    "numbers": "--ignore-columns",
    "vectors": "--ignore-columns",
}


@dataclass
class Roles:
    """A table, and the role of each column that has one so far."""

    table: TypedTable
    of: dict[Column, Role] = field(default_factory=dict)

    def give(self, role: Role, columns: list[Column]) -> None:
        """Give some columns a role, unless they have one."""
        for column in columns:
            self.of.setdefault(column, role)

    def columns(self, *roles: Role) -> list[Column]:
        """The columns with any of these roles, in the table's order."""
        return [column for column in self.table.columns if self.of.get(column) in roles]

    def tag_columns(self) -> list[Column]:
        """The columns that hold tags, in whichever layout."""
        return self.columns("tags", "tag", "flag")

    def free(self) -> list[Column]:
        """The columns that have no role yet."""
        return [column for column in self.table.columns if column not in self.of]

    def __str__(self) -> str:
        by_role: dict[Role, list[Column]] = {}
        for column in self.table.columns:
            if not column.is_empty:
                by_role.setdefault(self.of.get(column, "not used"), []).append(column)
        lines = [f"{self.table.source}: its columns are read as"]
        for role, columns in by_role.items():
            option = f" ({_OPTIONS[role]})" if role in _OPTIONS else ""
            n_shown = 10 if role == "numbers" else 30
            lines.append(f"  {role}{option}: {listing(columns, n_shown)}")
        return "\n".join(lines)

    def stop(self, message: str) -> InputError:
        """An error that shows the roles, each with the option that changes it."""
        return InputError(f"{message}\n{self}")

    def check_ids_are_clear(self) -> None:
        """Stop if several free columns hold ids, since any of them could stand for the photos."""
        ids = headed(ID_HEADING, self.free())
        if len(ids) > 1:
            raise self.stop(
                f"{self.table.source}: no column holds names of photos, and any of {listing(ids)} "
                "may stand for them. Choose with --image-column. If the photos' names are in "
                "another table, join the two first."
            )


def headed(pattern: re.Pattern[str], columns: list[Column]) -> list[Column]:
    """The columns whose heading matches a pattern of role_words.py."""
    return [column for column in columns if pattern.fullmatch(column.heading)]


def has_boxes(table: TypedTable) -> bool:
    """Whether a table has the columns of a bounding box, such as bbox_x, bbox_y, bbox_w, bbox_h."""
    headings = (column.heading.lower() for column in table.columns)
    bare_headings = {re.sub(r"^b?box(?=.)|[ _.-]", "", heading) for heading in headings}
    return any(box <= bare_headings for box in BOX_HEADINGS)
