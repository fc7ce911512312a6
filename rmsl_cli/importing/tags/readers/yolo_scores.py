"""Which number of a YOLO line, if any, is a detector's score.

After its class, a line has a box, a polygon, the four corners of an oriented box, or a box and
keypoints. A detector may add its score, and a tracker then adds the number of the track. Nothing
in the file says which of these it holds, so all the lines of a folder are judged together.
"""

from typing import NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.table import TableOptions

BOX_NUMBERS = 4
_ORIENTED_BOX_NUMBERS = 8
# A keypoint is two coordinates and a third number: in labels 0, 1 or 2 for how visible it is.
_KEYPOINT_NUMBERS = 3
_VISIBILITIES = {0, 1, 2}


class YoloLine(NamedTuple):
    """What is needed of a line. A polygon's many other numbers are not kept."""

    file: SourceFile
    line: int
    class_number: int
    n_numbers: int
    """How many follow the class."""
    last: float
    second_last: float
    fits_labeled_keypoints: bool

    @classmethod
    def of(cls, file: SourceFile, line: int, numbers: list[float]) -> "YoloLine":
        """From all the numbers of a line."""
        class_number, *rest = numbers
        after_box = rest[BOX_NUMBERS:]
        thirds = after_box[_KEYPOINT_NUMBERS - 1 :: _KEYPOINT_NUMBERS]
        fits = len(after_box) % _KEYPOINT_NUMBERS == 0 and set(thirds) <= _VISIBILITIES
        return cls(file, line, int(class_number), len(rest), rest[-1], rest[-2], fits)

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"

    @property
    def is_odd(self) -> bool:
        """Whether a number is left over from the pairs of coordinates."""
        return self.n_numbers % 2 == 1

    @property
    def may_end_with_track(self) -> bool:
        """Whether a whole number from 1 follows more than a box."""
        return self.n_numbers > BOX_NUMBERS + 1 and self.last >= 1 and self.last.is_integer()

    def without_track(self) -> "YoloLine":
        """The line less its track's number. A tracker gives none to what it has not followed."""
        if not self.may_end_with_track:
            return self
        return self._replace(n_numbers=self.n_numbers - 1, last=self.second_last)


def sure_lines(lines: list[YoloLine], options: TableOptions) -> list[YoloLine]:
    """The lines that count as tags: those with no score, or with one that is high enough."""
    if options.no_scores:
        options.applied.add("--no-scores")
        return lines
    if all(line.fits_labeled_keypoints for line in lines):
        return lines
    if _are_tracks(lines, options):
        lines = [line.without_track() for line in lines]
    if _may_be_keypoints(lines):
        _require_min_score(lines[0], options)
        return [line for line in lines if _is_sure(line, options)]
    return [line for line in lines if not line.is_odd or _is_sure(line, options)]


def _are_tracks(lines: list[YoloLine], options: TableOptions) -> bool:
    """Whether lines end with a track's number, which no coordinate from 0 to 1 can be but 1."""
    numbered = [line for line in lines if line.may_end_with_track]
    are_in_pixels = any(line.second_last > 1 for line in numbered)
    if not numbered or are_in_pixels:
        return False
    if any(line.last > 1 for line in numbered):
        return True
    # A last 1 may be the photo's edge. It suggests one track if it hides every line's score.
    if _may_be_keypoints([line.without_track() for line in lines]):
        hiding = lines
    else:
        hiding = [line for line in lines if line.n_numbers > BOX_NUMBERS and not line.is_odd]
    if hiding and all(line.may_end_with_track for line in hiding):
        _require_min_score(hiding[0].without_track(), options)
        return True
    return False


def _may_be_keypoints(lines: list[YoloLine]) -> bool:
    """Whether all lines are equally long, and have a score as polygons or as keypoints only."""
    n_numbers, *other_lengths = {line.n_numbers for line in lines}
    if other_lengths or n_numbers <= _ORIENTED_BOX_NUMBERS + 1:
        return False
    n_left_over = (n_numbers - BOX_NUMBERS) % _KEYPOINT_NUMBERS
    return n_left_over <= 1 and n_left_over != n_numbers % 2


def _require_min_score(line: YoloLine, options: TableOptions) -> None:
    if options.min_score is None:
        raise InputError(
            f"{line.where}: {line.last:g} may be a detector's score, or part of the shape. If "
            "it is a score, say which scores count as tags, as in --min-score 0.5. If the files "
            "hold no scores, give --no-scores."
        )


def _is_sure(line: YoloLine, options: TableOptions) -> bool:
    try:
        return options.is_sure_enough(line.last, line.where)
    except InputError as error:
        raise InputError(f"{error} If that number is no score, give --no-scores.") from None
