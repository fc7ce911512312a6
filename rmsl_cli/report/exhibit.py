"""A table or a figure, as records and where each goes; the runner fills it, reports draw it."""

from dataclasses import dataclass, field
from typing import Any

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.quoted import Quoted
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
# The kinds that can have a last column of averages.
AVERAGED_KINDS = ("table", "ranks")
NOTES = ("short", "all", "none")
# The fields of an Exhibit that a config sets as they are, under the same names.
LOOKS = (
    "caption",
    "row_label",
    "column_label",
    "value_label",
    "compare",
    "focus",
    "against",
    "latex",
)


@dataclass(frozen=True)
class Entry:
    """One number to show: a measure over the seeds of one setting.

    Attributes
    ----------
    panel : str
        The panel's title, which may be empty.
    row : str or float
        In a figure, this is the series; for a surface, the y value.
    column : str or float
        In a figure, this is the x value.
    records : tuple of Record
        One for each seed.
    measure : str
        The name of a measure.
    published_as : str
        The method's name in the published tables, such as rmsl, sfss/early, rkml/Log-IDF or
        lmnn/3. It is empty when no paper reports this setting.
    """

    panel: str
    row: str | float
    column: str | float
    records: tuple[Record, ...]
    measure: str = "map"
    published_as: str = ""


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure.

    Attributes
    ----------
    name : str
        The stem of its files.
    kind : str
        One of KINDS.
    title, caption : str
        Its title, and the text that follows it.
    entries : tuple of Entry
        Panels, rows and columns appear in their order.
    row_label, column_label, value_label : str
        The names of the axes. An empty `value_label` is taken from the entries' measures.
    log_x : bool
        Whether the x axis is logarithmic.
    compare : {"column", "row", "row_across_panels", "none"}
        Among which entries the best is marked and tested against the runner-up.
    papers : dict of str to str
        Each dataset's name in the published tables.
    focus : str
        The method under study. If empty, it is the first.
    against : str
        The method or row that all others are tested against. If empty, wins and losses are counted
        against the first.
    latex : dict of str to str
        The LaTeX that a config gave for some labels.
    rules : dict of str to dict
        The rule that judges each claim. A claim is a panel, and its text is the key.
    cited : bool
        Whether to add the published rows of other methods, where the protocol is theirs.
    sort : bool
        Whether a table's rows go from the best to the worst.
    pick : {"random", "worst"}
        How example photos are chosen.
    n_photos : int
        The number of example photos in each panel.
    n_tags : int
        The number of each method's tags under a photo. With 0, that is one tag if every image has
        one class, and otherwise five.
    examples : tuple of Example
        The chosen photos, with their tags.
    setting : str
        The sentences on what all entries have in common.
    notes : {"short", "all", "none"} or None
        The notes in LaTeX and on the terminal. None is short in LaTeX, and all on the terminal.
    average : bool
        Whether a table gets a last column with the mean over its columns.
    quoted : tuple of Quoted
        A table's rows from other papers.
    is_sweep : bool
        Whether its entries are points of a sweep, so that picking the best of them is tuning.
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
    setting: str = ""
    notes: str | None = None
    average: bool = False
    quoted: tuple[Quoted, ...] = ()
    is_sweep: bool = False

    def __post_init__(self) -> None:
        # A faulty rule stops the run here, before anything is trained.
        for says, rule in self.rules.items():
            read_rule(says, rule)

    @property
    def records(self) -> list[Record]:
        """The records of all entries. One that is in several entries is there as often."""
        return [record for entry in self.entries for record in entry.records]
