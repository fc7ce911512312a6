"""The role of each column of a table. Options come first, then the guesses in docs/importing.md."""

import re
from dataclasses import dataclass, field
from typing import Literal

from rmsl_cli.data.numbers import flag_of, is_value
from rmsl_cli.data.table import (
    ID_HEADING,
    IMAGE_HEADING,
    LABEL_HEADING,
    Column,
    Table,
    TableOptions,
)
from rmsl_cli.data.text import listing
from rmsl_cli.errors import InputError, warn

Role = Literal[
    "photo",
    "split",
    "tags",  # all of a photo's tags
    "tag",  # one of a photo's tags; the photo may have more rows
    "flag",  # whether the photo has the tag that heads the column
    "present",  # whether the photo has the row's tag
    "score",  # a detector's confidence in the row's tag
    "class",  # among features: the row's one class
    "label",  # among features: a column that --label-count counts
    "numbers",
    "vectors",
    "other",  # among features: text, which may turn out to be the labels
    "not used",
    "rmsl-tag's notes",
]
_OPTIONS: dict[Role, str] = {
    "photo": "--image-column",
    "split": "--split",
    "tags": "--tag-columns",
    "tag": "--tag-columns",
    "flag": "--tag-columns",
    "present": "--ignore-columns",
    "score": "--min-score",
    "class": "--labels",
    "label": "--label-count",
    "numbers": "--ignore-columns",
    "vectors": "--ignore-columns",
}


def _headings(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# A word may come first, as in Finding Labels, or a group, as in ExifTool's XMP-dc:Subject.
_TAGS = _headings(r"(.*[ _.:])?(tags|labels|keywords)|classes|concepts|categories|(.*:)?subject")
_TAG = _headings(r"(.*\.)?(tag|label|keyword|class|concept|category)([ _-]?(name|\d+))?")
_SPLIT = _headings(r"split|set|subset|partition")
_INDEX = _headings(r"|#|index|idx|unnamed: \d+")
_PRESENT = _headings(r"present|confidence")
_SCORE = _headings(r".*(score|prob|confidence|likelihood).*|conf")
_LABEL_STUDIO = _headings(r"annotation_id|annotator|created_at|updated_at|lead_time")
_VERDICTS_FILE = ["image", "tag", "present", "digest", "pixels", "asked_by", "time"]
# With more columns of numbers than this, a row is a feature vector and not a box.
MOST_COORDINATES = 12
_BOXES = (
    {"xmin", "ymin", "xmax", "ymax"},
    {"x1", "y1", "x2", "y2"},
    {"x", "y", "w", "h"},
    {"x", "y", "width", "height"},
    {"left", "top", "width", "height"},
    {"xcenter", "ycenter", "width", "height"},
    {"bbox"},
)


@dataclass
class Roles:
    """A table, and the role of each column that has one so far."""

    table: Table
    of: dict[Column, Role] = field(default_factory=dict)

    def give(self, role: Role, columns: list[Column]) -> None:
        """Give some columns a role, unless they have one."""
        for column in columns:
            self.of.setdefault(column, role)

    def columns(self, *roles: Role) -> list[Column]:
        """The columns with any of these roles, in the table's order."""
        return [column for column in self.table.columns if self.of.get(column) in roles]

    def free(self) -> list[Column]:
        """The columns that have no role yet."""
        return [column for column in self.table.columns if column not in self.of]

    def __str__(self) -> str:
        by_role: dict[Role, list[Column]] = {}
        for column in self.table.columns:
            if not column.is_empty:
                by_role.setdefault(self.of.get(column, "not used"), []).append(column)
        lines = [f"{self.table.source}: its columns are read as"]
        for role, columns in by_role.items():
            option = f" ({_OPTIONS[role]})" if role in _OPTIONS else ""
            lines.append(f"  {role}{option}: {listing(columns, 10 if role == 'numbers' else 30)}")
        return "\n".join(lines)

    def stop(self, message: str) -> InputError:
        """An error that shows the roles, each with the option that changes it."""
        return InputError(f"{message}\n{self}")


def decide_roles(
    table: Table, options: TableOptions, among_arrays: bool = False, named_labels: bool = False
) -> Roles:
    """Give every column its role.

    A tags file must give photos and tags. A table `among_arrays` may hold features instead, or
    as well, unless its file is `named_labels` and names photos.
    """
    roles = Roles(table)
    named = {option: _named(table, option, options) for option in options.named_columns()}
    roles.give("not used", named["--ignore-columns"])
    roles.give("photo", named["--image-column"][:1])
    roles.give("split", named["--split"])
    if not among_arrays and (idle := options.idle_columns()):
        raise roles.stop(f"{table.source} has nothing that {idle[0]} could mean. Check the name.")
    told = [column for column in named["--tag-columns"] if column not in roles.of]
    if told:
        roles.give(_role_of_told(told), told)
    if [column.heading for column in table.columns] == _VERDICTS_FILE:
        roles.give("rmsl-tag's notes", table.columns[3:])

    if not roles.columns("photo"):
        roles.give("photo", _photo_column(roles.free(), among_arrays))
    if not roles.columns("split"):
        roles.give("split", [each for each in roles.free() if _is_split(each, table)][:1])
    if among_arrays and _holds_arrays(roles, options, named_labels):
        _roles_among_features(roles, options, named_labels)
    else:
        _roles_in_tags_file(roles, options, among_arrays)

    roles.give("not used", roles.free())
    ignored = named["--ignore-columns"]
    left_over = [each for each in roles.columns("not used") if each not in ignored]
    for columns in (left_over, ignored):
        if names := [each.heading or each.place + 1 for each in columns if not each.is_empty]:
            warn(f"{table.source}: columns not used: {listing(names)}.")
    return roles


def _named(table: Table, option: str, options: TableOptions) -> list[Column]:
    """The columns that an option names: by heading, or by number if they have none."""
    wanted = {name.lower() for name in options.named_columns()[option]}
    found = []
    for column in table.columns:
        name = column.heading.lower() or str(column.place + 1)
        if name in wanted:
            options.applied.add(f"{option} {name}")
            found.append(column)
    return found


def _headed(pattern: re.Pattern[str], columns: list[Column]) -> list[Column]:
    return [column for column in columns if pattern.fullmatch(column.heading)]


def _is_indicator(column: Column) -> bool:
    """Whether it holds 0 and 1, and so is a class or a word even if headed picture or target."""
    return column.cells.total() > 2 and set(column.cells) <= {"0", "1"}


def _photo_column(columns: list[Column], among_arrays: bool) -> list[Column]:
    """One that holds photos' names, or else is headed like that; image is better than id."""

    def rank(column: Column) -> tuple[bool, bool, bool]:
        is_headed = IMAGE_HEADING.fullmatch(column.heading) is not None
        return column.kind == "photos", is_headed, column.heading.lower() not in ("id", "name")

    likely = [each for each in _headed(IMAGE_HEADING, columns) if not _is_indicator(each)]
    likely = [each for each in columns if each.kind == "photos" or each in likely]
    likely = [each for each in likely if each.stated_kind is None]
    # Among features, a first column headed id is most often an index.
    return [max(likely[::-1] if among_arrays else likely, key=rank)] if likely else []


def _is_split(column: Column, table: Table) -> bool:
    if not table.has_header:
        words = {cell.lower() for cell in column.cells}
        return bool(words) and words <= {"train", "test"}
    # A column of flags headed "set" is a tag.
    is_tag = column.holds_flags and column.heading.lower() != "split"
    return _SPLIT.fullmatch(column.heading) is not None and not is_tag


def _has_boxes(table: Table) -> bool:
    headings = (column.heading.lower() for column in table.columns)
    names = {re.sub(r"^b?box(?=.)|[ _.-]", "", heading) for heading in headings}
    return any(box <= names for box in _BOXES)


def _check_ids_are_clear(roles: Roles) -> None:
    if len(ids := _headed(ID_HEADING, roles.free())) > 1:
        raise roles.stop(
            f"{roles.table.source}: no column holds names of photos, and any of {listing(ids)} may "
            "stand for them. Choose with --image-column. If the photos' names are in another "
            "table, join the two first."
        )


# Tags files


def _role_of_told(columns: list[Column]) -> Role:
    first, *others = columns
    is_list = not others and _TAGS.fullmatch(first.heading)
    if all(column.holds_flags for column in columns) and not is_list:
        return "flag"
    return "tags" if others or is_list else "tag"


def _roles_in_tags_file(roles: Roles, options: TableOptions, among_arrays: bool) -> None:
    table = roles.table
    if len(table.columns) < 2 or not (table.has_header or roles.columns("photo")):
        raise InputError(
            f"{table.source} has no column of photo names and tags. Start it with the line "
            "image,tags and follow that with lines like beach.jpg,sea sky. If it has other "
            "headings, see --image-column."
        )
    if not roles.columns("photo"):
        _check_ids_are_clear(roles)
        roles.give("photo", roles.free()[:1])
    if not roles.columns("photo"):
        raise roles.stop(f"{table.source} has no column left for the photos. See --image-column.")
    if not roles.columns("tags", "tag", "flag"):
        if table.has_header:
            _guess_tags(roles)
        else:
            _guess_tags_without_headings(roles)
    if not any(column.cells for column in roles.columns("tags", "tag", "flag")):
        raise roles.stop(
            f"{table.source} holds no tags that are known as such. Name their columns with "
            "--tag-columns, or fill a column headed tags, or one 0/1 column for each tag."
        )
    if roles.columns("tag"):
        _find_verdicts(roles, options)
    if among_arrays:
        roles.give("vectors", [each for each in roles.free() if each.vectors is not None])
    known = [c for kind in (IMAGE_HEADING, _TAGS, _TAG) for c in _headed(kind, table.columns)]
    if table.has_header and not known and not roles.columns("flag"):
        headings = listing(table.columns)
        warn(f"{table.source}: {headings} are taken for headings; if they are not, see --header.")


def _guess_tags_without_headings(roles: Roles) -> None:
    (photo,) = roles.columns("photo")
    after = [column for column in roles.free() if column.place > photo.place]
    if len(after) > 1 and all(column.holds_flags for column in after[-2:]):
        roles.give("flag", [column for column in after if column.cells])
    else:
        roles.give("tags", after)


def _guess_tags(roles: Roles) -> None:
    """By a heading, by a schema, as the only column that is left, or as columns of flags."""
    free = [each for each in roles.free() if each.kind not in ("vectors", "other")]
    aside = {*_headed(_INDEX, free), *_headed(_LABEL_STUDIO, free)}
    named = [each for each in free if each not in aside and each.heading.lower() != "id"]
    if [column.heading.lower() for column in named] == ["tag", "present"]:
        roles.give("tag", named[:1])
        return
    has_boxes = _has_boxes(roles.table)
    worded = [each for each in named if not each.holds_flags or len(named) == 1 or has_boxes]
    lists, singles = _headed(_TAGS, worded), _headed(_TAG, worded)
    # A bare heading is surer than "predicted labels", and "number of labels" heads none.
    bare = [each for each in lists if not re.search("[ _]", each.heading)]
    lists = bare or [each for each in lists if each.kind != "numbers"]
    declared = [each for each in named if each.classes]
    words = [each for each in named if each.kind in ("words", "lists") and not each.holds_flags]
    words = [each for each in words if not ID_HEADING.fullmatch(each.heading)]
    (photo,) = roles.columns("photo")
    has_observations = _headed(ID_HEADING, named) and photo.cells.total() > len(photo.cells)
    # These tables have a row for each box, annotation or observation.
    by_object = has_boxes or has_observations or _headed(_LABEL_STUDIO, free)

    if declared:
        headed = [each for each in declared if each in lists + singles]
        roles.give("tags", headed[:1] or declared[:1])
    elif lists or singles:
        role: Role = "tags" if (lists and not has_boxes) or len(singles) > 1 else "tag"
        roles.give(role, _with_run_on(lists or singles, roles))
    elif len(named) == 1 and not named[0].holds_flags and not _headed(_LABEL_STUDIO, free):
        roles.give("tags", _with_run_on(named, roles))
    elif not has_boxes and any(each.holds_flags and each.cells for each in named):
        _choose_flags(named, roles)
    elif by_object and len(words) == 1:
        roles.give("tag", words)


def _with_run_on(chosen: list[Column], roles: Roles) -> list[Column]:
    """Tags typed with commas and no quotes run on into columns that have no heading."""
    for column in roles.table.columns[chosen[-1].place + 1 :]:
        if column.heading or column in roles.of:
            break
        chosen = [*chosen, column]
    return chosen


def _choose_flags(named: list[Column], roles: Roles) -> None:
    """Columns of flags, and those with some, whose other cells are then reported as faults."""
    for column in named:
        if column.holds_flags or any(flag_of(cell) is not None for cell in column.cells):
            roles.give("flag", [column])
    last = roles.columns("flag")[-1]
    for column in roles.free():
        if column.place > last.place and column.cells and not column.heading:
            raise roles.stop(f"{roles.table.source}: {column} has values but no heading. Name it.")


def _find_verdicts(roles: Roles, options: TableOptions) -> None:
    """Beside one tag a row, the column that says whether the photo has it."""
    scores, present = _headed(_SCORE, roles.free()), _headed(_PRESENT, roles.free())
    if scores and options.min_score is not None:
        roles.give("score", scores[:1])
        return
    if present:
        roles.give("present", present[:1])
        return
    for column in roles.free():
        said = {flag_of(cell) for cell in column.cells} | ({0} if column.has_blanks else set())
        is_id = _INDEX.fullmatch(column.heading) or ID_HEADING.fullmatch(column.heading)
        is_yes_or_no = column.holds_flags and len(said) > 1 and not is_id
        if column in scores or (is_yes_or_no and not _has_boxes(roles.table)):
            raise roles.stop(
                f"{roles.table.source}: the column '{column}' may say whether a photo has the "
                "tag. If it holds scores, give --min-score; if 1 and 0, head it 'present'; if "
                f"neither, give --ignore-columns '{column}'."
            )


# Tables among a researcher's arrays


def _holds_arrays(roles: Roles, options: TableOptions, named_labels: bool) -> bool:
    """Whether a table holds features or class numbers, and so is more than a tags file."""
    photo, free = roles.columns("photo"), roles.free()
    if not photo or options.label_count:
        return True
    if named_labels and photo[0].kind == "photos" and len(roles.table.columns) > 2:
        return False
    numbers = [column for column in free if column.kind == "numbers"]
    if _has_boxes(roles.table) and len(numbers) <= MOST_COORDINATES:
        return False
    if not (roles.columns("tags", "tag", "flag") or _headed(_TAGS, free) or _headed(_TAG, free)):
        has_only_vectors = all(column.vectors is not None for column in free)
        return has_only_vectors or len(numbers) > len(_bookkeeping(numbers))
    worded = [column for column in _headed(_TAGS, free) if column not in numbers]
    if worded and all(column.holds_flags for column in numbers):
        # Flags beside a list of tags say the same again, and as features would give it away.
        return False
    aside = {*_bookkeeping(numbers), *_headed(ID_HEADING, numbers), *_headed(_PRESENT, numbers)}
    aside |= {column for column in _headed(_TAGS, numbers) if not _holds_single_numbers(column)}
    if options.min_score is not None:
        aside.update(_headed(_SCORE, numbers))
    return not aside.issuperset(numbers)


def _bookkeeping(columns: list[Column]) -> list[Column]:
    """Label Studio's own columns, and an index before the others."""
    first = [column for column in _headed(_INDEX, columns) if column.place == 0]
    ids = [column for column in columns if column.heading.lower() == "id"]
    return [*_headed(_LABEL_STUDIO, columns), *ids, *first]


def _holds_single_numbers(column: Column) -> bool:
    return all(is_value(cell) and not re.search("[ ,]", cell) for cell in column.cells)


def _roles_among_features(roles: Roles, options: TableOptions, named_labels: bool) -> None:
    table = roles.table
    is_label_matrix = named_labels and len(table.columns) > 2
    if not is_label_matrix and not roles.columns("split"):
        roles.give("split", _headed(_SPLIT, roles.free())[:1])
    for column in roles.free():
        is_asked = options.labels and column.heading.lower() == options.labels.lower()
        if is_asked or (_heads_labels(column) and not (is_label_matrix and _is_indicator(column))):
            has_tags = roles.columns("tags", "tag", "flag")
            roles.give("tags" if _holds_lists(column) and not has_tags else "class", [column])
    roles.give("vectors", [column for column in roles.free() if column.vectors is not None])

    free = roles.free()
    indexes = [each for each in _headed(_INDEX, free) if each.cells and each.place < 2]
    indexes = indexes if table.has_header else []
    if not roles.columns("photo"):
        first_words = [each for each in free if each.place == 0 and each.kind == "words"]
        if first_words and not any(column.kind == "numbers" for column in free):
            _check_ids_are_clear(roles)
        roles.give("photo", (indexes or first_words)[:1])
    other_ids = [each for each in _headed(IMAGE_HEADING, free) if not _is_indicator(each)]
    roles.give("not used", indexes + other_ids)
    if table.columns[-1].is_empty:
        roles.give("not used", table.columns[-1:])

    numbers = [column for column in roles.free() if column.kind in ("numbers", "blank")]
    if count := options.label_count:
        roles.give("label", numbers[:count] if options.labels_first else numbers[-count:])
    roles.give("numbers", numbers)
    roles.give("other", [each for each in roles.free() if each.kind in ("words", "photos")])


def _heads_labels(column: Column) -> bool:
    if column.classes:
        return True
    # A column y of fractions is a coordinate, and one headed num_labels or subject a number.
    if column.heading.lower() == "y":
        return not any(re.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*", cell) for cell in column.cells)
    if column.kind == "numbers" and column.heading.lower() not in ("labels", "tags", "classes"):
        return LABEL_HEADING.fullmatch(column.heading) is not None
    is_headed = LABEL_HEADING.fullmatch(column.heading) or _TAGS.fullmatch(column.heading)
    return is_headed is not None and column.kind not in ("vectors", "other")


def _holds_lists(column: Column) -> bool:
    """Whether a column of labels beside features has several in a cell, and not one class."""
    if column.kind == "lists" or any(cell.startswith(("[", "{")) for cell in column.cells):
        return True
    if not _TAGS.fullmatch(column.heading) or _holds_single_numbers(column):
        return False
    has_marks = any(re.search("[,;|]", cell) for cell in column.cells)
    return has_marks or column.kind == "numbers" or column.heading.lower() in ("tags", "keywords")
