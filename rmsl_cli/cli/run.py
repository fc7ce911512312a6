"""`rmsl-run`: run an experiment that Hydra configs describe."""

import argparse
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rmsl_cli.cli.console import run_command
from rmsl_cli.errors import InputError
from rmsl_cli.rules import COUNT

if TYPE_CHECKING:
    from omegaconf import DictConfig

    from rmsl_cli.runner.execute import Engine
    from rmsl_cli.runner.request import Request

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
    add("-c", "--cfg", nargs="?", const="job", choices=["job"], help="print the config and stop")
    add("--list", action="store_true", help="print the datasets, methods and experiments and stop")
    return parser


def _engine(request: "Request", composed: "DictConfig") -> "Engine":
    jobs = COUNT.check("jobs", request.config["jobs"])
    if composed.hydra.runtime.choices["hydra/launcher"] != "basic":
        from rmsl_cli.cli.launcher import LauncherEngine

        return LauncherEngine(composed, jobs)
    if jobs > 1:
        from rmsl_cli.runner.parallel import ProcessPool

        return ProcessPool(jobs)
    from rmsl_cli.runner.worker import run_jobs

    return run_jobs


def _writable(key: str, value: object) -> Path:
    folder = Path(str(value)).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}. Set {key}=.") from None
    return folder


def _default_out(request: "Request", datasets: Sequence[str]) -> Path:
    tuned = request.settings["tune.mode"]
    name = request.experiment or ("sweep" if request.swept else request.main_method)
    name += "" if tuned == "none" else f"-tune-{tuned}"
    if request.experiment:
        return Path("results", "+".join(datasets), name)
    return Path("results", "runs", f"{'+'.join(datasets)}-{name}")


def _run(args: argparse.Namespace) -> int:
    # Imported here, so that --help answers at once.
    from omegaconf import OmegaConf

    from rmsl_cli.cli.composer import Composer
    from rmsl_cli.cli.outputs import print_results, write_outputs
    from rmsl_cli.cli.overrides import expand_sweep
    from rmsl_cli.runner.run import Run
    from rmsl_cli.runner.store import Store

    composer = Composer(args.config_dir, args.config_name)
    if args.list:
        for group, names in composer.options.items():
            print(f"{group}: {', '.join(names)}")
        return 0
    jobs = [composer.request(*job) for job in expand_sweep(args.overrides, args.multirun)]
    requests, first = [request for request, _ in jobs], jobs[0][0]
    for key in first.swept:
        if key in ("out", "store", "jobs") or key.startswith("hydra"):
            raise InputError(f"{key} cannot be swept: the jobs of a sweep share it.")
    if args.cfg:
        print("---\n".join(OmegaConf.to_yaml(request.config) for request in requests), end="")
        return 0

    store = Store(Path(str(first.config["store"])).expanduser().absolute())
    with warnings.catch_warnings(record=True) as caught:
        run = Run(requests, store, _engine(*jobs[0]))
    notices = list(dict.fromkeys(str(warning.message) for warning in caught))
    for notice in notices:
        warnings.warn(notice, stacklevel=1)
    _writable("store", store.folder)
    out = _writable("out", first.config["out"] or _default_out(first, run.datasets))

    results = run.execute()
    write_outputs(out, requests, results)
    failed = print_results(results, already_shown=set(notices))
    print(f"{results.ran} cells run, {results.reused} reused, {failed} failed. Output: {out}")
    return 1 if failed else 0


def main(argv: Sequence[str] | None = None) -> None:
    """The entry point."""
    args = _parser().parse_intermixed_args(argv)
    run_command(lambda: _run(args))


if __name__ == "__main__":
    main()
