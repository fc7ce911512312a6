"""`rmsl-run`: run an experiment that Hydra configs describe."""

import argparse
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.loading import loading_libraries
from rmsl_cli.cli.run.missing_dataset import getting_datasets
from rmsl_cli.errors import InputError

if TYPE_CHECKING:
    from rmsl_cli.config.catalog import Catalog
    from rmsl_cli.config.compose.composed_run import ComposedRun
    from rmsl_cli.report.results import Results

_MOST_MESSAGES = 12
EXAMPLES = """examples:
  rmsl-run                                    run RMSL on the built-in digits
  rmsl-run dataset=my.h5 methods=[rmsl,sfss]  compare two methods on your own data
  rmsl-run dataset=my.h5 views=LLC+FK         use only these views
  rmsl-run labeled_per_class=[1,5]            make a column for each number of labels
  rmsl-run -m method.mu=1,100 method.p=0.5,1  sweep two parameters, into one table
  rmsl-run experiment=table1 dataset=corel5k  make a table of a paper
  rmsl-run --cfg job                          print every key with its value
  rmsl-run --list rmsl                        explain a method's parameters
"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rmsl-run",
        description="Train and compare image annotation methods.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="key=value",
        help="Set a key of the config, as in dataset=my.h5 or method.mu=10.",
    )
    parser.add_argument(
        "-m",
        "--multirun",
        action="store_true",
        help="Run a sweep. A key may then have several values, as in method.mu=1,100, and every "
        "combination of them is run.",
    )
    parser.add_argument(
        "-cd",
        "--config-dir",
        "-cp",
        "--config-path",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="Also use the configs and methods in this folder, which may be the output folder of "
        "an earlier run. It can be given several times.",
    )
    parser.add_argument(
        "-cn",
        "--config-name",
        default="config",
        metavar="NAME",
        help="Start from the file NAME.yaml in a --config-dir, such as an earlier run's run.yaml. "
        "The default is the built-in config.",
    )
    parser.add_argument(
        "-c",
        "--cfg",
        nargs="?",
        const="job",
        choices=["job", "hydra", "all"],
        help="Print the config and run nothing. job, the default, prints the run's keys as a file "
        "that can be run again; hydra prints Hydra's own keys; all prints both.",
    )
    parser.add_argument(
        "--resolve",
        action="store_true",
        help="With --cfg, also fill in the ${...} references in Hydra's own keys. Those in the "
        "run's keys are always filled in.",
    )
    parser.add_argument(
        "-p",
        "--package",
        metavar="KEY",
        help="With --cfg, print only this key and what is under it, as in -p tune.",
    )
    parser.add_argument(
        "-sc",
        "--shell-completion",
        action="store_true",
        help="Print a script with which the tab key completes keys and names. Turn it on with "
        'eval "$(rmsl-run -sc install=bash)"; zsh and fish have one too.',
    )
    parser.add_argument(
        "--list",
        action="store_true",
        help="Print the names of the datasets, methods and experiments, grouped by paper, and run "
        "nothing. With a method's name, as in --list rmsl, explain its parameters.",
    )
    return parser


def _print_configs(run: "ComposedRun", args: argparse.Namespace) -> None:
    """For --cfg: one YAML document for each point of the sweep, or one of Hydra's keys alone."""
    from omegaconf import OmegaConf

    from rmsl_cli.experiment.saved_configs import saved_config, to_yaml

    with_job = args.cfg in ("job", "all")
    with_hydra = args.cfg in ("hydra", "all")
    configs = run.configs if with_job else run.configs[:1]
    documents = []
    for config in configs:
        config.check_methods()
        values = saved_config(config, {}) if with_job else {}
        if with_hydra:
            values["hydra"] = run.hydra_values(args.resolve)
        if args.package:
            values = _under(values, args.package)
        # Our writer would escape the references in Hydra's keys.
        documents.append(OmegaConf.to_yaml(values) if with_hydra else to_yaml(values))
    print("---\n".join(documents), end="")


def _under(values: dict[str, Any], key: str) -> dict[str, Any]:
    part: Any = values
    for name in key.split("."):
        if not isinstance(part, dict) or name not in part:
            raise InputError(f"--package {key}: the config has no such key.")
        part = part[name]
    return part if isinstance(part, dict) else {key: part}


def _print_counted(kind: str, messages: Counter[str], most: int | None) -> None:
    for message, count in messages.most_common(most):
        print(f"{kind} ({count} {'cell' if count == 1 else 'cells'}): {message}", file=sys.stderr)
    if most is not None and len(messages) > most:
        print(f"{len(messages) - most} more kinds of {kind} are in the report", file=sys.stderr)


def _print_results(results: "Results", already_shown: Sequence[str]) -> int:
    """Print the tables and what went wrong, and return the number of failed cells."""
    print(results, end="\n\n", flush=True)
    warned = Counter(
        f"{record.method}: {message}"
        for record in results.records
        for message in record.warnings
        if message not in already_shown
    )
    _print_counted("warning", warned, most=_MOST_MESSAGES)
    cells = {record.key: record for record in results.candidates + results.records}.values()
    for status in ("skipped", "failed"):
        reasons = Counter(
            f"{cell.method}: {cell.reason}" for cell in cells if cell.status == status
        )
        _print_counted(status, reasons, most=None)
    return sum(cell.status == "failed" for cell in cells)


def _print_list(catalog: "Catalog", words: Sequence[str]) -> None:
    from rmsl_cli.cli.run.listing import describe_method, list_configs

    methods = [word for word in words if "=" not in word]
    if methods:
        print("\n\n".join(describe_method(catalog, name) for name in methods))
    else:
        print(list_configs(catalog))


def _run(args: argparse.Namespace) -> int:
    # The libraries are imported inside functions, so that --help answers at once.
    with loading_libraries():
        from rmsl_cli.config.catalog import Catalog

    catalog = Catalog(args.config_dir)
    if args.list:
        _print_list(catalog, args.overrides)
        return 0
    if args.shell_completion:
        from rmsl_cli.cli.run.completion import complete

        return complete(args.overrides, _parser())
    if (args.resolve or args.package) and not args.cfg:
        raise InputError("--resolve and --package go with --cfg.")
    return _run_experiment(catalog, args)


def _run_experiment(catalog: "Catalog", args: argparse.Namespace) -> int:
    with loading_libraries():
        from rmsl_cli.config.compose.composed_run import compose_run
        from rmsl_cli.experiment.default_output import default_output
        from rmsl_cli.experiment.pack import pack_listing
        from rmsl_cli.experiment.pipeline import Pipeline
        from rmsl_cli.report.files.default_folder import OWNER

    with ExitStack() as claim, ExitStack() as stack:
        # Every point of a sweep may give the same warning, so they are collected and shown once.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            run = compose_run(catalog, args.config_name, args.overrides, args.multirun)
            if args.cfg:
                _print_configs(run, args)
                return 0
            out = run.output_folder()
            pipeline = stack.enter_context(Pipeline(run.configs, run.engine()))
        notices = list(dict.fromkeys(str(warning.message) for warning in caught))
        for notice in notices:
            print(f"warning: {notice}", file=sys.stderr)
        overwrite = run.configs[0].run_settings.overwrite
        inputs = [run.config_file]
        if out is None:
            out = claim.enter_context(default_output(run, pipeline.datasets))
            inputs.append(out / OWNER)
        pipeline.check_output(out)
        results = pipeline.run()
        # The workers and the datasets' memory are given back before anything is drawn.
        stack.close()
        results.inputs = [*results.inputs, *inputs]
        results.report(out, overwrite=overwrite)
    failed = _print_results(results, notices)
    if results.packed:
        print(pack_listing(results.packed))
    print(f"{results.ran} cells run, {results.reused} reused, {failed} failed. Output: {out}")
    return 1 if failed else 0


def main(argv: Sequence[str] | None = None) -> None:
    """The entry point."""

    def command() -> int:
        args = _parser().parse_intermixed_args(argv)
        return getting_datasets(lambda: _run(args))

    run_command(command)
