"""The role of each column of a table. Options come first, then the guesses in docs/importing.md."""

import re

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.tables.numbers import flag_of
from rmsl_cli.importing.tables.roles import role_words as words
from rmsl_cli.importing.tables.roles.among_features import give_roles_among_features, holds_features
from rmsl_cli.importing.tables.roles.column_roles import Role, Roles, has_boxes, headed
from rmsl_cli.importing.tables.table import Column, TableOptions, TypedTable
from rmsl_cli.utils.text import listing


def decide_roles(
    table: TypedTable, options: TableOptions, among_arrays: bool = False, named_labels: bool = False
) -> Roles:
    """Give every column its role, and warn of those that are not used.

    A tags file must give photos and tags. A table `among_arrays` may hold features instead, or
    as well. `named_labels` says that its file has a name such as labels.csv.
    """
    roles = first_roles(table, options, among_arrays)
    ignored = roles.columns("not used")
    if among_arrays and holds_features(roles, options, named_labels):
        give_roles_among_features(roles, options, named_labels)
    else:
        _give_roles_in_tags_file(roles, options, among_arrays)
    roles.give("not used", roles.free())

    left_over = [column for column in roles.columns("not used") if column not in ignored]
    _warn_of_unused(left_over, table.source)
    _warn_of_unused(ignored, table.source)
    return roles


def _warn_of_unused(columns: list[Column], source: str) -> None:
    names = [column.name for column in columns if not column.is_empty]
    if names:
        warn(f"{source}: columns not used: {listing(names)}.")


# What every table has


def first_roles(table: TypedTable, options: TableOptions, among_arrays: bool) -> Roles:
    """The roles that options give, and then the columns of the photos and of the split."""
    roles = Roles(table)
    roles.give("not used", _named_by("--ignore-columns", table, options))
    roles.give("photo", _named_by("--image-column", table, options)[:1])
    roles.give("split", _named_by("--split", table, options))
    named_tags = _named_by("--tag-columns", table, options)
    # Among arrays, an option may be meant for another file.
    if not among_arrays and (idle := options.idle_columns()):
        raise roles.stop(f"{table.source} has nothing that {idle[0]} could mean. Check the name.")
    named_tags = [column for column in named_tags if column not in roles.of]
    if named_tags:
        roles.give(_role_of_named_tags(named_tags), named_tags)

    headings = [column.heading for column in table.columns]
    if headings == words.VERDICT_HEADINGS + words.VERDICT_NOTE_HEADINGS:
        roles.give("rmsl-tag's notes", table.columns[len(words.VERDICT_HEADINGS) :])
    if not roles.columns("photo"):
        _guess_photo(roles, among_arrays)
    if not roles.columns("split"):
        splits = [column for column in roles.free() if _is_split(column, table)]
        roles.give("split", splits[:1])
    return roles


def _named_by(option: str, table: TypedTable, options: TableOptions) -> list[Column]:
    """The columns that an option names: by heading, or by number if they have none."""
    places = options.places_named_by(option, [column.name for column in table.columns])
    return [table.columns[place] for place in places]


def _role_of_named_tags(columns: list[Column]) -> Role:
    if len(columns) == 1 and words.TAGS_HEADING.fullmatch(columns[0].heading):
        return "tags"
    if all(column.holds_flags for column in columns):
        return "flag"
    return "tag" if len(columns) == 1 else "tags"


def _guess_photo(roles: Roles, among_arrays: bool) -> None:
    """Take a column that holds photos' names, or else one that is headed like that."""

    def is_headed(column: Column) -> bool:
        return words.IMAGE_HEADING.fullmatch(column.heading) is not None

    def is_candidate(column: Column) -> bool:
        if column.stated_kind is not None:
            return False
        return column.kind == "photos" or (is_headed(column) and not column.is_indicator)

    def rank(column: Column) -> tuple[bool, bool, bool]:
        is_vague = column.heading.lower() in words.VAGUE_IMAGE_HEADINGS
        return column.kind == "photos", is_headed(column), not is_vague

    candidates = list(filter(is_candidate, roles.free()))
    if among_arrays:
        # A tie goes to the last, since a first column headed id is most often an index.
        candidates.reverse()
    if candidates:
        roles.give("photo", [max(candidates, key=rank)])


def _is_split(column: Column, table: TypedTable) -> bool:
    if not table.has_header:
        cells = {cell.lower() for cell in column.cells}
        return bool(cells) and cells <= {"train", "test"}
    # A column of flags headed "set" is a tag.
    is_tag = column.holds_flags and column.heading.lower() != "split"
    return words.SPLIT_HEADING.fullmatch(column.heading) is not None and not is_tag


# Tags files


def _give_roles_in_tags_file(roles: Roles, options: TableOptions, among_arrays: bool) -> None:
    table = roles.table
    _require_photo(roles)
    if not roles.tag_columns():
        if table.has_header:
            _guess_tags(roles)
        else:
            _guess_tags_without_headings(roles)
    if not any(column.cells or column.classes for column in roles.tag_columns()):
        raise roles.stop(
            f"{table.source} holds no tags that are known as such. Name their columns with "
            "--tag-columns, or fill a column headed tags, or one 0/1 column for each tag."
        )
    if roles.columns("tag"):
        marks = [column for column in roles.free() if column.heading.lower() == "difficult"]
        roles.give("difficult", [column for column in marks if column.holds_flags])
        _find_verdicts(roles, options)
    if among_arrays:
        roles.give("vectors", [column for column in roles.free() if column.vectors is not None])

    known = (words.IMAGE_HEADING, words.TAGS_HEADING, words.ONE_TAG_HEADING)
    has_known_heading = any(headed(pattern, table.columns) for pattern in known)
    if table.has_header and not has_known_heading and not roles.columns("flag"):
        headings = listing(table.columns)
        warn(f"{table.source}: {headings} are taken for headings; if they are not, see --header.")


def _require_photo(roles: Roles) -> None:
    """If no column looks like the photos, take the first that is free."""
    table = roles.table
    if len(table.columns) < 2 or not (table.has_header or roles.columns("photo")):
        raise InputError(
            f"{table.source} has no column of photo names and tags. Start it with the line "
            "image,tags and follow that with lines like beach.jpg,sea sky. If it has other "
            "headings, see --image-column."
        )
    if not roles.columns("photo"):
        roles.check_ids_are_clear()
        roles.give("photo", roles.free()[:1])
    if not roles.columns("photo"):
        raise roles.stop(f"{table.source} has no column left for the photos. See --image-column.")


def _guess_tags_without_headings(roles: Roles) -> None:
    (photo,) = roles.columns("photo")
    after = [column for column in roles.free() if column.place > photo.place]
    if len(after) > 1 and all(column.holds_flags for column in after[-2:]):
        roles.give("flag", [column for column in after if column.cells])
    else:
        roles.give("tags", after)


def _guess_tags(roles: Roles) -> None:
    """Find the tags by the first rule that applies. If none does, no column gets the role."""
    usable = [column for column in roles.free() if column.kind not in ("vectors", "other")]
    candidates = [column for column in usable if not _is_bookkeeping(column)]
    is_of_label_studio = bool(headed(words.LABEL_STUDIO_HEADING, usable))
    is_of_boxes = has_boxes(roles.table)

    # The columns tag and present, even if every tag is a word such as "yes".
    if [column.heading.lower() for column in candidates] == ["tag", "present"]:
        roles.give("tag", candidates[:1])
        return

    # The column whose class names the format declares.
    lists, singles = _headed_as_tags(candidates, is_of_boxes)
    if declared := [column for column in candidates if column.classes]:
        also_headed = [column for column in declared if column in lists + singles]
        roles.give("tags", also_headed[:1] or declared[:1])
        return

    # The columns headed tags, or tag, or tag1, tag2 and so on.
    if lists or singles:
        row_holds_all_tags = (lists and not is_of_boxes) or len(singles) > 1
        role: Role = "tags" if row_holds_all_tags else "tag"
        roles.give(role, _with_run_on(lists or singles, roles))
        return

    # The only column that is left.
    if len(candidates) == 1 and not candidates[0].holds_flags and not is_of_label_studio:
        roles.give("tags", _with_run_on(candidates, roles))
        return

    # A column of flags for each tag.
    if not is_of_boxes and any(column.holds_flags and column.cells for column in candidates):
        _give_flags(candidates, roles)
        return

    # The only column of words, where a row is one box, annotation or observation.
    (photo,) = roles.columns("photo")
    photos_repeat = photo.cells.total() > len(photo.cells)
    is_of_observations = photos_repeat and bool(headed(words.ID_HEADING, candidates))
    worded = list(filter(_holds_words, candidates))
    if (is_of_boxes or is_of_label_studio or is_of_observations) and len(worded) == 1:
        roles.give("tag", worded)


def _is_bookkeeping(column: Column) -> bool:
    patterns = (words.INDEX_HEADING, words.LABEL_STUDIO_HEADING)
    return column.heading.lower() == "id" or any(p.fullmatch(column.heading) for p in patterns)


def _holds_words(column: Column) -> bool:
    is_id = words.ID_HEADING.fullmatch(column.heading)
    return column.kind in ("words", "lists") and not column.holds_flags and not is_id


def _headed_as_tags(columns: list[Column], is_of_boxes: bool) -> tuple[list[Column], list[Column]]:
    """The columns headed as a list of tags, and those headed as one tag."""
    if len(columns) > 1 and not is_of_boxes:
        # Among other columns, flags headed "label" are a class of that name.
        columns = [column for column in columns if not column.holds_flags]
    lists = headed(words.TAGS_HEADING, columns)
    # A heading of one word is surer than "predicted labels", and "number of labels" heads none.
    of_one_word = [column for column in lists if not re.search("[ _]", column.heading)]
    lists = of_one_word or [column for column in lists if column.kind != "numbers"]
    return lists, headed(words.ONE_TAG_HEADING, columns)


def _with_run_on(chosen: list[Column], roles: Roles) -> list[Column]:
    """Tags typed with commas and no quotes run on into columns that have no heading."""
    run_on = []
    for column in roles.table.columns[chosen[-1].place + 1 :]:
        if column.heading or column in roles.of:
            break
        run_on.append(column)
    return chosen + run_on


def _give_flags(candidates: list[Column], roles: Roles) -> None:
    """Take the columns of flags, and those with some, whose other cells are reported later."""
    for column in candidates:
        if column.holds_flags or any(flag_of(cell) is not None for cell in column.cells):
            roles.give("flag", [column])
    last = roles.columns("flag")[-1]
    for column in roles.free():
        if column.place > last.place and column.cells and not column.heading:
            raise roles.stop(f"{roles.table.source}: {column} has values but no heading. Name it.")


def _find_verdicts(roles: Roles, options: TableOptions) -> None:
    """Where a row has one tag, find the column that says whether the photo has it."""
    scores = headed(words.SCORE_HEADING, roles.free())
    if scores and options.min_score is not None:
        roles.give("score", scores[:1])
        return
    if present := headed(words.PRESENT_HEADING, roles.free()):
        roles.give("present", present[:1])
        return
    for column in roles.free():
        if column in scores or (_says_yes_and_no(column) and not has_boxes(roles.table)):
            raise roles.stop(
                f"{roles.table.source}: the column '{column}' may say whether a photo has the "
                "tag. If it holds scores, give --min-score; if 1 and 0, head it 'present'; if "
                f"neither, give --ignore-columns '{column}'."
            )


def _says_yes_and_no(column: Column) -> bool:
    if words.INDEX_HEADING.fullmatch(column.heading) or words.ID_HEADING.fullmatch(column.heading):
        return False
    flags = {flag_of(cell) for cell in column.cells}
    if column.has_blanks:
        flags.add(0)
    return column.holds_flags and len(flags) > 1
