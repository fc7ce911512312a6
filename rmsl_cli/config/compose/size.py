"""Refusing a config that would expand past the limits, before anything builds it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import yaml

from rmsl_cli.utils.limits import CONFIG_VALUES, NESTING


def check_brackets(text: str, where: str) -> None:
    """Refuse deep nesting, which would overflow the stack of Hydra's recursive parser."""
    depth = 0
    for character in text:
        if character in "[({":
            depth += 1
            NESTING.check(depth, where)
        elif character in "])}":
            depth -= 1


def check_files(files: Iterable[Path]) -> None:
    """Count each file's values, with its aliases spelt out. Other faults are left to the loader."""
    for file in files:
        with suppress(yaml.YAMLError, OSError), file.open("rb") as stream:
            _check_events(yaml.parse(stream, yaml.SafeLoader), file)


def _check_events(events: Iterable[yaml.Event], file: Path) -> None:
    total = 0
    size_of_anchor: dict[str | None, int] = {}
    # Each list or mapping that has begun and not ended: its anchor, and the total before it.
    open_nodes: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in (anchor for anchor, _ in open_nodes):
                # A node that holds itself.
                raise NESTING.error(file)
            total += size_of_anchor.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            NESTING.check(len(open_nodes), file)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            total += 1
            size_of_anchor[anchor] = total - before
        else:
            total += 1
        CONFIG_VALUES.check(total, file)
