"""Completing keys and names with the tab key.

The scripts for each shell are Hydra's. The answers are ours, since Hydra does not know a method's
parameters, or the values that a key may take.
"""

import argparse
import os
from collections.abc import Sequence
from contextlib import suppress

from hydra.core.plugins import Plugins
from hydra.plugins.completion_plugin import CompletionPlugin

from rmsl_cli.config.catalog import GROUPS, Catalog
from rmsl_cli.config.compose.composed_run import compose_run
from rmsl_cli.config.settings import SETTING_KEYS, flatten
from rmsl_cli.errors import InputError
from rmsl_cli.rules import Choice


def complete(arguments: Sequence[str], parser: argparse.ArgumentParser) -> int:
    """Do one of Hydra's install=SHELL, uninstall=SHELL and query=SHELL."""
    plugins: list = Plugins.instance().discover(CompletionPlugin)
    shells = {plugin.provides(): plugin for plugin in plugins}
    action, _, shell = "".join(arguments).partition("=")
    if action not in ("install", "uninstall", "query") or shell not in shells:
        raise InputError(f"write -sc install=SHELL or uninstall=SHELL, for {', '.join(shells)}.")
    if action == "install":
        shells[shell](Catalog().loader).install()
    elif action == "uninstall":
        shells[shell](Catalog().loader).uninstall()
    else:
        # A line that is not valid yet has no completions.
        with suppress(InputError, SystemExit):
            completions = _completions(os.environ.get("COMP_LINE", " "), parser)
            print(*completions, sep="\n" if shell == "fish" else " ")
    return 0


def _completions(line: str, parser: argparse.ArgumentParser) -> list[str]:
    """What the last word of a command line may become."""
    _program, *earlier, word = line.replace("python ", "", 1).split(" ")
    args, _ = parser.parse_known_intermixed_args([each for each in earlier if each])
    catalog = Catalog(args.config_dir)
    key, equals, _ = word.partition("=")
    if equals:
        options = [f"{key}={value}" for value in _values(key, catalog)]
    else:
        run = compose_run(catalog, args.config_name, args.overrides, multirun=True)
        keys = [*GROUPS, *dict(flatten(run.configs[0].values))]
        options = [_to_next_dot(each, len(word)) for each in keys]
    return [option for option in dict.fromkeys(options) if option.startswith(word)]


def _values(key: str, catalog: Catalog) -> list[str]:
    if key in GROUPS:
        return list(catalog.files[key])
    rule = SETTING_KEYS[key].rule if key in SETTING_KEYS else None
    return [str(option).lower() for option in rule.options] if isinstance(rule, Choice) else []


def _to_next_dot(key: str, n_typed: int) -> str:
    """A dotted key is completed one part at a time, and its last part with its equals sign."""
    dot = key.find(".", n_typed)
    return f"{key}=" if dot < 0 else key[: dot + 1]
