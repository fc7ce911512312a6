"""What `rmsl-run` leaves in its output folder and prints at its end."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from rmsl_cli.evaluation.record import Record
from rmsl_cli.files import write_text
from rmsl_cli.report.results import write_results
from rmsl_cli.report.terminal import render
from rmsl_cli.report.write import write_report
from rmsl_cli.runner.keys import digest
from rmsl_cli.runner.request import Request
from rmsl_cli.runner.run import Results
from rmsl_cli.runner.saved_config import saved_config

_MOST_MESSAGES = 12


def _yaml(config: dict[str, Any]) -> str:
    return OmegaConf.to_yaml(OmegaConf.create(config))


def write_outputs(out: Path, requests: Sequence[Request], results: Results) -> None:
    """The records first, so that they are safe before anything is drawn."""
    write_results(results.records, out / "results.csv")
    run_id = digest([record.key for record in results.records])[:12]
    write_results(results.records, out / "history" / f"{run_id}.csv")
    if results.candidates:
        write_results(results.candidates, out / "search.csv")
    elif not results.chosen:
        for stale in ("search.csv", "tuned.yaml"):
            (out / stale).unlink(missing_ok=True)
    on_test = any(record.tune == "test" for record in results.records)
    header = "# tune=test: parameters were chosen on the test set.\n" if on_test else ""
    for number, request in enumerate(requests):
        suffix = f"-{number}.yaml" if len(requests) > 1 else ".yaml"
        write_text(out / f"run{suffix}", header + _yaml(saved_config(request, {})))
        if results.chosen:
            write_text(
                out / f"tuned{suffix}", header + _yaml(saved_config(request, results.chosen))
            )

    first = requests[0]
    swept = {key: list(dict.fromkeys(r.swept[key] for r in requests)) for key in first.swept}
    datasets = ", ".join(dict.fromkeys(record.dataset for record in results.records))
    write_report(
        out,
        results.exhibits,
        results.records,
        title=f"{first.experiment or 'Results'} on {datasets}",
        config_yaml=_yaml(({"sweep": swept} if swept else {}) | first.config),
    )


def _print_counted(kind: str, messages: Counter[str], most: int | None) -> None:
    for message, count in messages.most_common(most):
        print(f"{kind} ({count} {'cell' if count == 1 else 'cells'}): {message}", file=sys.stderr)
    if most is not None and len(messages) > most:
        print(f"{len(messages) - most} more kinds of {kind} are in the report", file=sys.stderr)


def print_results(results: Results, already_shown: set[str]) -> int:
    """Print the tables and what went wrong, and return the number of failed cells."""
    drawn = [exhibit for exhibit in results.exhibits if exhibit.kind != "convergence"]
    tables = [exhibit for exhibit in drawn if exhibit.kind == "table"]
    for exhibit in tables or drawn or results.exhibits:
        print(render(exhibit), end="\n\n", flush=True)
    cells: list[Record] = list({r.key: r for r in results.candidates + results.records}.values())
    noted = (
        f"{r.method}: {w}" for r in results.records for w in r.warnings if w not in already_shown
    )
    _print_counted("warning", Counter(noted), _MOST_MESSAGES)
    for status in ("skipped", "failed"):
        reasons = Counter(f"{r.method}: {r.reason}" for r in cells if r.status == status)
        _print_counted(status, reasons, None)
    return sum(record.status == "failed" for record in cells)
