"""Small pieces of the sentences in captions and notes."""

import re
from collections.abc import Iterable, Sequence


def label(name: object) -> str:
    """The text of a row, a column or a parameter's value."""
    return f"{name:.7g}" if isinstance(name, float) else str(name)


def joined(*parts: object) -> str:
    """The parts that are not empty, with commas between them."""
    return ", ".join(str(part) for part in parts if part != "")


def listed(names: Iterable[str], limit: int, separator: str = ", ") -> str:
    """The first distinct names, and a count of the rest."""
    names = list(dict.fromkeys(names))
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return separator.join(names[:limit]) + rest


def in_words(names: Sequence[str]) -> str:
    """Some names as a sentence lists them: "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def shortened(text: str, length: int) -> str:
    """The text, cut to `length` characters with an ellipsis."""
    return text if len(text) <= length else text[: length - 3] + "..."


def span(counts: Iterable[int]) -> str:
    """One count, or the least and the greatest."""
    low, *others = sorted(set(counts))
    return f"{low} to {others[-1]}" if others else str(low)


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 seed" or "3 seeds"."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def sentence(text: str) -> str:
    """The text with one full stop."""
    return text.rstrip(". ") + "."


def capitalised(text: str) -> str:
    """The text with a capital first letter, and the other letters as they are."""
    return text[:1].upper() + text[1:]


def mentions(text: str, name: str) -> bool:
    """Whether the name is in the text as a whole word: "toy" is not in "toys" or "toy-2"."""
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))
