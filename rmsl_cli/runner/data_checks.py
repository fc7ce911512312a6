"""The checks of the data that a run makes for itself: labels in a view, and twins."""

from collections.abc import Collection, Sequence

from rmsl_cli.data.checks import answers, twins
from rmsl_cli.runner.cell import Cell, Source
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.keys import KeyMaker
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils.files import digest


def check_no_answers(
    cells: Sequence[Cell], shared: Shared, make_keys: KeyMaker, store: Store
) -> None:
    """Stop if a view that is trained on holds the labels. The store remembers those that do not."""
    for source, view in dict.fromkeys((cell.source, v) for cell in cells for v in cell.views):
        dataset = shared.dataset(source)
        key = digest("no answers", make_keys.data_of(source, (view,)))
        if answers.ALLOWANCE not in dataset.allowed and store.read(key) is None:
            answers.check_no_answers(dataset, [view], f"give {answers.ALLOWANCE}=true")
            source.check_unchanged()
            if source.is_settled:
                store.write(key, {"view": view})


def twin_notes(
    cells: Sequence[Cell], shared: Shared, make_keys: KeyMaker, allowed: Collection[str]
) -> dict[Source, str]:
    """Stop at too many twins, and give what each dataset's captions say of those that it has."""
    finders: dict[tuple, twins.Twins] = {}
    counts: dict[Source, set[tuple[int, int]]] = {}
    tested = [c for c in cells if c.protocol.scored_on == "test" and c.protocol.fold is None]
    distinct = {(cell.source, cell.protocol, cell.views): cell for cell in tested}
    # In this order, each split is made once.
    for cell in sorted(distinct.values(), key=lambda cell: (cell.source.name, repr(cell.protocol))):
        source, dataset = cell.source, shared.dataset(cell.source)
        if (source, cell.views) not in finders:
            repeats = {view: make_keys.repeats(source, view) for view in cell.views}
            finders[source, cell.views] = twins.Twins(dataset, repeats)
        finder = finders[source, cell.views]
        if not finder.are_possible:
            continue
        split = shared.split(cell)
        found = finder.between(split.train, split.test)
        if twins.ALLOWANCE not in allowed:
            twins.check_few_twins(dataset, found, len(split.test), f"give {twins.ALLOWANCE}=true")
        counts.setdefault(source, set()).add((len(found), len(split.test)))
    return {source: _note(found) for source, found in counts.items() if max(found)[0]}


def _note(counts: set[tuple[int, int]]) -> str:
    return ("up to " if len(counts) > 1 else "") + twins.twin_note(*max(counts))
