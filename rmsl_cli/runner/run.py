"""A whole run: plan, check, tune, execute, and gather what the report needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.execute import Engine, Executor
from rmsl_cli.runner.exhibits import fill
from rmsl_cli.runner.keys import Keys
from rmsl_cli.runner.plan import plan
from rmsl_cli.runner.request import Request
from rmsl_cli.runner.saved_config import saved_choices
from rmsl_cli.runner.store import Store
from rmsl_cli.runner.tuning import Search, run_searches


@dataclass(frozen=True)
class Results:
    """`records` are the results; `candidates` are the cells that tuning tried."""

    exhibits: list[Exhibit]
    records: list[Record]
    candidates: list[Record]
    chosen: dict[Search, dict[str, Any]]
    ran: int
    reused: int


class Run:
    """Making a run plans it and refuses bad input; `execute` does the training."""

    def __init__(self, requests: Sequence[Request], store: Store, engine: Engine) -> None:
        keys = Keys(store)
        self._executor = Executor(keys, store, engine)
        self._sheets = plan(requests, keys.dataset)
        self._slots = list(dict.fromkeys(slot for sheet in self._sheets for slot in sheet.slots))
        self._searches = list(dict.fromkeys(s for slot in self._slots for s in slot.searches if s))
        self._saved = saved_choices(requests[0], self._searches)
        self._executor.check(cell for slot in self._slots for cell in slot.cells)
        self._method = requests[0].method
        self.datasets = list(dict.fromkeys(slot.cells[0].source.name for slot in self._slots))

    def execute(self) -> Results:
        """Run whatever the store does not hold yet."""
        executor = self._executor
        chosen, tried = run_searches([s for s in self._searches if s not in self._saved], executor)
        chosen |= self._saved
        cells = {slot: slot.final_cells(chosen) for slot in self._slots}
        executor.run((cell for group in cells.values() for cell in group), "fitting")
        by_slot = {
            slot: tuple(self._record(cell, slot.tune, "result", slot.note) for cell in group)
            for slot, group in cells.items()
        }
        distinct = {(r.key, r.dataset, r.method, r.tune): r for rs in by_slot.values() for r in rs}
        return Results(
            exhibits=[exhibit for sheet in self._sheets for exhibit in fill(sheet, by_slot)],
            records=list(distinct.values()),
            candidates=[
                self._record(cell, "validation" if cell.protocol.fold else "test", "search")
                for cell in tried
            ],
            chosen=chosen,
            ran=executor.ran,
            reused=executor.reused,
        )

    def _record(self, cell: Cell, tune: str, role: str, note: str = "") -> Record:
        record = self._executor.record(cell)
        origin = {"reconstructed": self._method(cell.method).reconstructed}
        return replace(
            record,
            tune=tune,
            role=role,
            warnings=[*record.warnings, note] if note else record.warnings,
            provenance=record.provenance | origin,
        )
