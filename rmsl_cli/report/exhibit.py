"""A table or a figure, as records and where each goes; the runner fills it, reports draw it."""

from dataclasses import dataclass, field

from rmsl_cli.evaluation.record import Record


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

    `kind` is table, lines, bars, surface or convergence. `name` is the stem of its files.
    `compare` says among which entries the best is marked and tested against the runner-up:
    those of a `row` or a `column` within a panel, a row across panels (`row_across_panels`),
    or `none`. `papers` maps a dataset's name to its name in the published tables.
    """

    name: str
    kind: str
    title: str
    entries: tuple[Entry, ...]
    caption: str = ""
    row_label: str = ""
    column_label: str = ""
    value_label: str = "MAP"
    log_x: bool = False
    compare: str = "column"
    papers: dict[str, str] = field(default_factory=dict)
