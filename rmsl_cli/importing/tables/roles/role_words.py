"""The words that give a role to a column, a variable, a file or a folder.

docs/importing.md names the commonest. Each pattern must match a whole heading or name.
"""

import re
from typing import Literal


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# The headings of columns

IMAGE_HEADING = _any_case(
    r"(image|img|photo|picture|file|sourcefile)s?[ _-]?(file)?[ _-]?(name|path|id)?|path|name|id"
)
# These head the photos only if no other column does.
VAGUE_IMAGE_HEADINGS = ("id", "name")
ID_HEADING = re.compile(r"(?i:(.*[ _])?id)|.*[a-z](ID|Id)")
INDEX_HEADING = _any_case(r"|#|index|idx|unnamed: \d+")
SPLIT_HEADING = _any_case(r"split|set|subset|partition")
# A word may come first, as in Finding Labels, or a group, as in ExifTool's XMP-dc:Subject.
TAGS_HEADING = _any_case(
    r"(.*[ _.:])?(tags|labels|keywords)|classes|concepts|categories|(.*:)?subject"
)
# Those of them that head tags even above numbers, and even above words with only blanks between.
NUMBERED_TAGS_HEADINGS = ("labels", "tags", "classes")
SPACED_TAGS_HEADINGS = ("tags", "keywords")
ONE_TAG_HEADING = _any_case(r"(.*\.)?(tag|label|keyword|class|concept|category)([ _-]?(name|\d+))?")
# Beside features, the one class of each row.
CLASS_HEADING = _any_case(r"label|class|target|category|gt|y")
PRESENT_HEADING = _any_case(r"present|confidence")
SCORE_HEADING = _any_case(r".*(score|prob|confidence|likelihood).*|conf")
LABEL_STUDIO_HEADING = _any_case(r"annotation_id|annotator|created_at|updated_at|lead_time")
# The first line of a file that only lists names.
NAME_LIST_HEADING = _any_case(r"(class|label|tag|image|file)?_?(name|id)?e?s?")
BOX_HEADINGS = (
    {"xmin", "ymin", "xmax", "ymax"},
    {"x1", "y1", "x2", "y2"},
    {"x", "y", "w", "h"},
    {"x", "y", "width", "height"},
    {"left", "top", "width", "height"},
    {"xcenter", "ycenter", "width", "height"},
    {"bbox"},
)
# The file of verdicts that rmsl-tag writes has these columns, and then its notes.
VERDICT_HEADINGS = ["image", "tag", "present"]
VERDICT_NOTE_HEADINGS = ["digest", "pixels", "asked_by", "time"]
# What stands in the place of a photo in a row of totals.
TOTALS = ("total", "sum")


# The parts of a split

_PART_IN_NAME = re.compile(
    r"""
    (?: (?<![A-Za-z])               # it begins a word, as in X_train,
      | (?<=[a-z])(?=[A-Z])         # or dataTrain,
      | (?<=^[XYxy])                # or Xtrain,
      | (?<=^[A-Z])(?=[A-Z][a-z])   # or LTrain;
    )
    (?i: (?P<train>train(?:ing|val)?|trn?)
       | (?P<test>test(?:ing)?|te|tst)
       | (?P<validation>va(?:l(?:id(?:ation)?)?)?|dev)
    )
    (?: (?![A-Za-z])                # and it ends a word, as in train_X,
      | (?<=[a-z])(?=[A-Z])         # or trainData,
      | (?=[XYxy]$|data|label|fea|set)  # or trainlabel
    )
    """,
    re.VERBOSE,
)
# In papers on retrieval, a database is searched with queries, and there may be no other split.
# Unlike the other patterns, these are searched for within a name.
RETRIEVAL_PARTS = {
    "Train": re.compile(r"(?<![a-z])(database|db|retrieval)(?![a-z])|Database|DB|Retrieval"),
    "Test": re.compile(r"(?<![a-z])query(?![a-z])|Query"),
}


def split_name(name: str) -> tuple[str | None, str]:
    """The part of the split that a name mentions, and the rest of it as words joined by _.

    For example, "hue.train-X" gives ("train", "hue_X").
    """
    part = None
    if match := _PART_IN_NAME.search(name):
        part = match.lastgroup
        name = f"{name[: match.start()]}_{name[match.end() :]}"
    words = re.split(r"[\s_.+/-]+", re.sub("[{}]", "", name))
    return part, "_".join(word for word in words if word)


def part_in(name: str) -> str | None:
    """The part of the split that a name mentions: "train", "validation", "test" or none."""
    part, _ = split_name(name)
    return part


def names_training(name: str) -> bool:
    """Whether a name mentions the training part, as is_train and test_train_split do."""
    return any(match.lastgroup == "train" for match in _PART_IN_NAME.finditer(name))


def names_train_and_test(name: str) -> bool:
    """Whether a name is like train_test_split, which does not say what a 1 marks."""
    return {"train", "test"} <= {match.lastgroup for match in _PART_IN_NAME.finditer(name)}


def without_part(name: str) -> str:
    """A name's words joined by _, less the one that names a part of the split."""
    _, words = split_name(name)
    return words


# The names of variables, and of files that hold one variable

VariableRole = Literal[
    "view", "labels", "classes", "view names", "ids", "split", "labeled", "other"
]
# A name is matched as lower-case words joined by _. The first role that fits is taken.
_VARIABLE_NAMES: dict[VariableRole, list[str]] = {
    "view names": [r"(.*_)?views?_?(names?|meanings?)"],
    "classes": [
        r"(.*_)?(class|label|tag|target|concept|category)(es|s)?_?(names?|meanings?|list)",
        r"(.*_)?(dict(ionary)?|vocab(ulary)?|concepts)\d*",
    ],
    "labeled": [r"(is_?)?labell?ed(_mask)?"],
    "split": [r"(.*_)?split"],
    "ids": [
        r"((image|img|photo|sample)_?)?(ids?|names|paths)",
        r"file_?names|files|(.*_)?(image)?list",
    ],
    "labels": [
        r"(.*_)?(true_?|ground_?)?(labels?|annot(ations?)?|gt|gnd|truth|targets?)\d*(_.*)?",
        r"(.*_)?(y\d*|y_true|tags|class|classes|category|categories)|l|lall|cls|lbl",
    ],
    "other": [r"(.*_)?(idx|index|indices|perm|mask|folds?|(feature|column)_?names)\d*(_.*)?"],
}
# A variable with a flag for each image that says which part it is in.
SPLIT_FLAGS_NAME = _any_case(r"is_?test|is_?train|test_mask")
# Under such a name, even a single column is a view. X{2} is an item of a MATLAB cell array.
FEATURES_NAME = _any_case(r"(x|fea(t(ures?)?)?|data|views?)_?\d*|.*\{\d+\}")


_IDS_WORD = _any_case(r"(^|_)((image|img|photo|sample|file)_?)?(ids?|names?|paths?|files|keys)$")


def names_ids(name: str) -> bool:
    """Whether a variable's name ends as that of a list of ids does, as in LLC_ids."""
    return _IDS_WORD.search(without_part(name)) is not None


def without_ids_word(name: str) -> str:
    """What a list of ids is named after: LLC for LLC_train_ids."""
    return _IDS_WORD.sub("", without_part(name))


def role_of(name: str) -> VariableRole | None:
    """The role that the name of a variable or a file suggests, if any."""
    words = without_part(name).lower()
    for role, patterns in _VARIABLE_NAMES.items():
        if any(re.fullmatch(pattern, words) for pattern in patterns):
            return role
    return None
