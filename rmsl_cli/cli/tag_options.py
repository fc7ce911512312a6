"""Reading --tags and --tags-from."""

import argparse
from pathlib import Path
from typing import Any

from rmsl_cli.cli.table_options import table_options
from rmsl_cli.importing.tags.tag_source import TagSource


class RepeatableTags(argparse.Action):
    """Keeps the first --tags as `tags` and the others as `further_tags`, so that none is lost."""

    def __call__(
        self, parser: object, args: argparse.Namespace, path: Any, option: str | None = None
    ) -> None:
        if args.tags is None:
            args.tags = path
        else:
            args.further_tags = [*getattr(args, "further_tags", ()), path]


def tags_paths(args: argparse.Namespace) -> list[Path]:
    """All that --tags names."""
    return [args.tags, *getattr(args, "further_tags", ())] if args.tags else []


def has_tags(args: argparse.Namespace) -> bool:
    """Whether the user named a source of tags."""
    return bool(args.tags or args.tags_from)


def tag_source(args: argparse.Namespace) -> TagSource:
    """Where the options say that the tags are, and how their tables are read."""
    return TagSource(tuple(tags_paths(args)), args.tags_from, table_options(args))
