"""Counting what a file did to the answers, for the line that the command prints about it."""

from dataclasses import dataclass


def counted(number: int, noun: str) -> str:
    """A text such as "1 answer" or "1,200 answers"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass
class Changes:
    """The numbers of new answers, of answers that were reversed, and of those taken back."""

    new: int = 0
    corrected: int = 0
    taken_back: int = 0

    def count(self, before: bool | None, after: bool | None) -> None:
        """Count one pair's step from an answer to another. None is no answer."""
        if before == after:
            return
        if before is None:
            self.new += 1
        elif after is None:
            self.taken_back += 1
        else:
            self.corrected += 1

    def __str__(self) -> str:
        numbers = {"answer": self.new, "correction": self.corrected, "take-back": self.taken_back}
        parts = [counted(number, noun) for noun, number in numbers.items() if number]
        return ", ".join(parts) or "nothing new"
