"""A table or a figure, as records and where each goes; the runner fills it, reports draw it."""

from dataclasses import dataclass, field
from typing import Any

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.rule import read_rule

KINDS = (
    "table",
    "lines",
    "bars",
    "surface",
    "convergence",
    "ranks",
    "claims",
    "classes",
    "gains",
    "examples",
)
# The kinds that are printed as tables; the others are figures.
TABLE_KINDS = ("table", "ranks", "claims", "classes")
# The kinds that show each class's AP.
CLASS_KINDS = ("classes", "gains")
# The kinds that have no choice of measure.
MAP_KINDS = (*CLASS_KINDS, "examples")
# The kinds in which every entry is tested against the one that `against` names.
COMPARED_KINDS = ("table", "lines", "bars")
# The fields of an Exhibit that a config sets as they are, under the same names.
LOOKS = (
    *("caption", "row_label", "column_label", "value_label", "log_x"),
    *("compare", "focus", "against", "latex", "cited"),
)


@dataclass(frozen=True)
class Entry:
    """One number to show: a measure over the seeds of one setting.

    In a figure, `row` is the series (for a surface, the y value) and `column` the x value.
    `measure` is a key of `Record.measures`, or fit_seconds. `published_as` is the method's name
    in the published tables, such as rmsl, sfss/early, rkml/Log-IDF or lmnn/3; it is empty when
    no paper reports this setting.
    """

    panel: str
    row: str | float
    column: str | float
    records: tuple[Record, ...]
    measure: str = "map"
    published_as: str = ""


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure. Panels, rows and columns appear in the order of `entries`.

    `kind` is one of KINDS. `name` is the stem of its files. An empty `value_label` is taken from
    the entries' measures.
    `compare` says among which entries the best is marked and tested against the runner-up:
    those of a `row` or a `column` within a panel, a row across panels (`row_across_panels`),
    or `none`. `papers` maps a dataset's name to its name in the published tables.

    `focus` names the method under study; it is the first when empty. `against` names the method or
    row that all others are tested against; for wins and losses it is the first when empty.
    `latex` maps a label to the LaTeX that a config gave for it. `rules` maps each claim, which is
    a panel, to the rule that judges it.
    `cited` adds the published rows of other methods, where the protocol is theirs.
    `sort` orders a table's rows from the best to the worst.

    An exhibit of `examples` shows `n_photos` images, which `pick` chooses at random or as the
    worst, each with the first `n_tags` tags of each method. With 0, that is one tag if every image
    has one class, and otherwise five.
    """

    name: str
    kind: str
    title: str
    entries: tuple[Entry, ...]
    caption: str = ""
    row_label: str = ""
    column_label: str = ""
    value_label: str = ""
    log_x: bool = False
    compare: str = "column"
    papers: dict[str, str] = field(default_factory=dict)
    focus: str = ""
    against: str = ""
    latex: dict[str, str] = field(default_factory=dict)
    rules: dict[str, dict[str, Any]] = field(default_factory=dict)
    cited: bool = False
    sort: bool = False
    pick: str = "random"
    n_photos: int = 6
    n_tags: int = 0
    examples: tuple[Example, ...] = ()

    def __post_init__(self) -> None:
        # A faulty rule stops the run here, before anything is trained.
        for says, rule in self.rules.items():
            read_rule(says, rule)
