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
from rmsl_cli.cli.missing_dataset import getting_datasets
from rmsl_cli.errors import InputError

if TYPE_CHECKING:
    from rmsl_cli.config.composer import Composer
    from rmsl_cli.config.config import Config
    from rmsl_cli.report.results import Results

_MOST_MESSAGES = 12
EXAMPLES = """examples:
  rmsl-run                                   RMSL on the built-in digits
  rmsl-run dataset=my.h5 views=LLC+FK methods=[rmsl,sfss] labeled_per_class=[1,5]
  rmsl-run -m method.mu=1,100 method.p=0.5,1 a sweep, as one table
  rmsl-run experiment=table1 dataset=corel5k a table of a paper
  rmsl-run --cfg job                         every key, with its value
"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rmsl-run",
        description="Train and compare image annotation methods.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="key=value", help="settings that differ from the config")
    add("-m", "--multirun", action="store_true", help="sweep over values such as method.mu=1,100")
    add(
        *("-cd", "--config-dir", "-cp", "--config-path"),
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder of your own configs and methods; may be repeated",
    )
    add("-cn", "--config-name", default="config", metavar="NAME", help="the config to start from")
    parts = ["job", "hydra", "all"]
    add("-c", "--cfg", nargs="?", const="job", choices=parts, help="print the config and stop")
    add("--resolve", action="store_true", help="with --cfg: fill in Hydra's own ${...} too")
    add("-p", "--package", metavar="KEY", help="with --cfg: print only this part")
    add(
        *("-sc", "--shell-completion"),
        action="store_true",
        help='complete keys with the tab key: eval "$(rmsl-run -sc install=bash)"',
    )
    add(
        "--list",
        action="store_true",
        help="print the datasets, methods and experiments by paper, and stop; "
        "with a method's name, as in --list rmsl, print its parameters",
    )
    return parser


def _default_out(config: "Config", datasets: Sequence[str]) -> Path:
    tuned, names = config.settings["tune.mode"], "+".join(datasets).replace("/", "-")
    name = config.experiment or ("sweep" if config.swept else config.main_method)
    name += "" if tuned == "none" else f"-tune-{tuned}"
    if config.experiment:
        return Path("results", names, name)
    return Path("results", "runs", f"{names}-{name}")


def _print_configs(args: argparse.Namespace, composer: "Composer", configs: list["Config"]) -> None:
    from omegaconf import OmegaConf

    from rmsl_cli.config.saved_configs import saved_config, to_yaml

    shown = []
    for config in configs if args.cfg != "hydra" else configs[:1]:
        config.check_methods()
        values = saved_config(config, {}) if args.cfg != "hydra" else {}
        if args.cfg != "job":
            values["hydra"] = composer.hydra_node(args.resolve)
        if args.package:
            values = _under(values, args.package)
        shown.append(to_yaml(values) if args.cfg == "job" else OmegaConf.to_yaml(values))
    print("---\n".join(shown), end="")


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
    cells = list({r.key: r for r in results.candidates + results.records}.values())
    noted = (
        f"{r.method}: {w}" for r in results.records for w in r.warnings if w not in already_shown
    )
    _print_counted("warning", Counter(noted), _MOST_MESSAGES)
    for status in ("skipped", "failed"):
        reasons = Counter(f"{r.method}: {r.reason}" for r in cells if r.status == status)
        _print_counted(status, reasons, None)
    return sum(record.status == "failed" for record in cells)


def _run(args: argparse.Namespace) -> int:
    # Imported here, so that --help answers at once.
    from rmsl_cli.config.catalog import Catalog
    from rmsl_cli.config.composer import Composer
    from rmsl_cli.config.hydra_keys import engine_of, output_folder
    from rmsl_cli.pipeline import Pipeline, writable_folder

    catalog = Catalog(args.config_dir)
    if args.list:
        from rmsl_cli.cli.listing import describe_method, list_configs

        names = [word for word in args.overrides if "=" not in word]
        print("\n\n".join(describe_method(catalog, n) for n in names) or list_configs(catalog))
        return 0
    if args.shell_completion:
        from rmsl_cli.cli.completion import complete

        return complete(args.overrides, _parser())
    if (args.resolve or args.package) and not args.cfg:
        raise InputError("--resolve and --package go with --cfg.")
    composer = Composer(catalog, args.config_name)
    with ExitStack() as stack:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            configs = composer.from_arguments(args.overrides, args.multirun)
            if args.cfg:
                _print_configs(args, composer, configs)
                return 0
            out = output_folder(composer, configs[0])
            pipeline = stack.enter_context(Pipeline(configs, engine_of(composer, configs[0])))
        notices = list(dict.fromkeys(str(warning.message) for warning in caught))
        for notice in notices:
            print(f"warning: {notice}", file=sys.stderr)
        out = writable_folder("out", out or _default_out(configs[0], pipeline.datasets))
        results = pipeline.run()
    results.inputs = [*results.inputs, catalog.files[""][composer.name]]
    results.report(out)
    failed = _print_results(results, notices)
    print(f"{results.ran} cells run, {results.reused} reused, {failed} failed. Output: {out}")
    return 1 if failed else 0


def main(argv: Sequence[str] | None = None) -> None:
    """The entry point."""

    def command() -> int:
        args = _parser().parse_intermixed_args(argv)
        return getting_datasets(lambda: _run(args))

    run_command(command)


if __name__ == "__main__":
    main()
