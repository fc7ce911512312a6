"""The guesses of `decide_roles` for a table that holds features, and maybe labels beside them."""

import re

from rmsl_cli.importing.tables.numbers import is_value
from rmsl_cli.importing.tables.roles import role_words as words
from rmsl_cli.importing.tables.roles.column_roles import Roles, has_boxes, headed
from rmsl_cli.importing.tables.table import Column, TableOptions

# With more columns of numbers than this, a row is a feature vector and not a box.
MOST_COORDINATES = 12
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*")


def holds_features(roles: Roles, options: TableOptions, named_labels: bool) -> bool:
    """Whether a table holds features or class numbers, and so is more than a tags file."""
    photo_columns = roles.columns("photo")
    if not photo_columns or options.label_count:
        return True
    if named_labels and photo_columns[0].kind == "photos" and len(roles.table.columns) > 2:
        return False
    free = roles.free()
    numbers = [column for column in free if column.kind == "numbers"]
    if has_boxes(roles.table) and len(numbers) <= MOST_COORDINATES:
        return False

    tag_lists = headed(words.TAGS_HEADING, free)
    has_tags = roles.tag_columns() or tag_lists or headed(words.ONE_TAG_HEADING, free)
    if not has_tags:
        has_only_vectors = all(column.vectors is not None for column in free)
        return has_only_vectors or len(numbers) > len(_bookkeeping(numbers))
    has_worded_tags = any(column not in numbers for column in tag_lists)
    if has_worded_tags and all(column.holds_flags for column in numbers):
        # Flags beside a list of tags repeat the tags, and as features would leak the labels.
        return False
    return not _numbers_of_a_tags_file(numbers, options).issuperset(numbers)


def _numbers_of_a_tags_file(numbers: list[Column], options: TableOptions) -> set[Column]:
    """The numeric columns that a tags file may well have: ids, verdicts and lists of classes."""
    found = set(_bookkeeping(numbers))
    found.update(headed(words.ID_HEADING, numbers), headed(words.PRESENT_HEADING, numbers))
    tag_lists = headed(words.TAGS_HEADING, numbers)
    found.update(column for column in tag_lists if not _holds_single_numbers(column))
    if options.min_score is not None:
        found.update(headed(words.SCORE_HEADING, numbers))
    return found


def _bookkeeping(columns: list[Column]) -> list[Column]:
    """Label Studio's own columns, a column headed id, and an index in the first column."""
    indexes = [column for column in headed(words.INDEX_HEADING, columns) if column.place == 0]
    ids = [column for column in columns if column.heading.lower() == "id"]
    return headed(words.LABEL_STUDIO_HEADING, columns) + ids + indexes


def _holds_single_numbers(column: Column) -> bool:
    return all(is_value(cell) and not re.search("[ ,]", cell) for cell in column.cells)


def give_roles_among_features(roles: Roles, options: TableOptions, named_labels: bool) -> None:
    """Find the labels, the vectors and the rows' names. The numbers that remain are features."""
    table = roles.table
    is_label_matrix = named_labels and len(table.columns) > 2
    if not is_label_matrix and not roles.columns("split"):
        roles.give("split", headed(words.SPLIT_HEADING, roles.free())[:1])
    _give_labels(roles, options, is_label_matrix)
    roles.give("vectors", [column for column in roles.free() if column.vectors is not None])
    _give_row_names(roles)
    if table.columns[-1].is_empty:
        roles.give("not used", table.columns[-1:])

    numbers = [column for column in roles.free() if column.kind in ("numbers", "blank")]
    if count := options.label_count:
        roles.give("label", numbers[:count] if options.labels_first else numbers[-count:])
    roles.give("numbers", numbers)
    roles.give("other", [column for column in roles.free() if column.kind in ("words", "photos")])


def _give_labels(roles: Roles, options: TableOptions, is_label_matrix: bool) -> None:
    for column in roles.free():
        is_asked_for = options.labels and column.heading.lower() == options.labels.lower()
        # In a matrix of labels, a column of 0 and 1 is one class, even if it is headed "target".
        is_one_class = is_label_matrix and column.is_indicator
        if is_asked_for or (_heads_labels(column) and not is_one_class):
            is_first_list = _holds_lists(column) and not roles.tag_columns()
            roles.give("tags" if is_first_list else "class", [column])


def _give_row_names(roles: Roles) -> None:
    """Without photos, an index or a first column of words names the rows. No id is a feature."""
    free = roles.free()
    indexes = []
    if roles.table.has_header:
        leading = [column for column in free if column.place < 2 and column.cells]
        indexes = headed(words.INDEX_HEADING, leading)
    if not roles.columns("photo"):
        first_words = [column for column in free if column.place == 0 and column.kind == "words"]
        if first_words and not any(column.kind == "numbers" for column in free):
            roles.check_ids_are_clear()
        roles.give("photo", (indexes or first_words)[:1])
    ids = [column for column in headed(words.IMAGE_HEADING, free) if not column.is_indicator]
    roles.give("not used", indexes + ids)


def _heads_labels(column: Column) -> bool:
    if column.classes:
        return True
    heading = column.heading.lower()
    if heading == "y":
        is_coordinate = any(map(_FRACTION.fullmatch, column.cells))
        return not is_coordinate
    if column.kind in ("vectors", "other"):
        return False
    if words.CLASS_HEADING.fullmatch(heading):
        return True
    if column.kind == "numbers":
        # Numbers headed num_labels or subject are no labels.
        return heading in words.NUMBERED_TAGS_HEADINGS
    return words.TAGS_HEADING.fullmatch(heading) is not None


def _holds_lists(column: Column) -> bool:
    """Whether a column of labels has several in a cell, and not one class."""
    if column.kind == "lists" or any(cell.startswith(("[", "{")) for cell in column.cells):
        return True
    if not words.TAGS_HEADING.fullmatch(column.heading) or _holds_single_numbers(column):
        return False
    has_marks = any(re.search("[,;|]", cell) for cell in column.cells)
    is_spaced = column.kind == "numbers" or column.heading.lower() in words.SPACED_TAGS_HEADINGS
    return has_marks or is_spaced
