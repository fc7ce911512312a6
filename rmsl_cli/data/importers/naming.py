"""What the names of files and variables say: the split, the role, and what to call a view."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import PurePath

from rmsl_cli.data.importers.source_files import SourceFile
from rmsl_cli.data.importers.variables import Role, Variable
from rmsl_cli.data.matching import FILE_SUFFIX

PARTS = ("train", "validation", "test")

_PART_WORD = re.compile(
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=^[XYxy])|(?<=^[A-Z])(?=[A-Z][a-z]))"
    r"(?i:(?P<train>train(?:ing)?|trn?)|(?P<test>test(?:ing)?|te|tst)|(?P<validation>val(?:id(?:ation)?)?))"
    r"(?:(?![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?=[XYxy]$|data|label|fea|set))"
)
# In papers on retrieval, a database is searched with queries, and there may be no other split.
_RETRIEVAL = {
    "Train": re.compile(r"(?<![a-z])(database|db|retrieval)(?![a-z])|Database|DB|Retrieval"),
    "Test": re.compile(r"(?<![a-z])query(?![a-z])|Query"),
}
# The first pattern that fits a name, written as lower-case words joined by _, gives its role.
_ROLES: list[tuple[Role, str]] = [
    ("view names", r"(.*_)?views?_?(names?|meanings?)"),
    ("classes", r"(.*_)?(class|label|tag|target|concept|category)(es|s)?_?(names?|meanings?|list)"),
    ("classes", r"(.*_)?(dict(ionary)?|vocab(ulary)?|concepts)\d*"),
    ("labeled", r"(is_?)?labell?ed(_mask)?"),
    ("split", r"(.*_)?split"),
    (
        "ids",
        r"((image|img|photo|sample)_?)?(ids?|names|paths)|file_?names|files|(.*_)?(image)?list",
    ),
    ("labels", r"(.*_)?(true_?|ground_?)?(labels?|annot(ations?)?|gt|gnd|truth|targets?)\d*(_.*)?"),
    ("labels", r"(.*_)?(y\d*|y_true|tags|class|classes|category|categories)|l|lall|cls|lbl"),
    ("other", r"(.*_)?(idx|index|indices|perm|mask|folds?|(feature|column)_?names)\d*(_.*)?"),
]
_FEATURES = re.compile(r"(x|fea(t(ures?)?)?|data|views?)_?\d*|.*\{\d+\}", re.IGNORECASE)


@dataclass(frozen=True)
class Named:
    """A variable with the name, role and split that it is taken to have."""

    variable: Variable
    name: str
    role: Role
    part: str | None
    stem: str

    def is_called(self, name: str) -> bool:
        """Whether a name that the user gave means this entry, or its cell array or file."""
        file, path = self.variable.file, self.variable.path
        aliases = {self.name, file.basename, file.origin, PurePath(file.name).stem, "/".join(path)}
        for alias in path[-1:]:
            aliases |= {alias, alias.partition("{")[0], split_name(alias)[1]}
        return name.lower() in {alias.lower() for alias in aliases}


def split_name(name: str) -> tuple[str | None, str]:
    """The split that a name mentions, and the rest of the name as words joined by _."""
    match = _PART_WORD.search(name)
    rest = name if match is None else f"{name[: match.start()]}_{name[match.end() :]}"
    words = re.split(r"[\s_.+/-]+", re.sub("[{}]", "", rest))
    return match and match.lastgroup, "_".join(word for word in words if word)


def role_of(name: str) -> Role | None:
    """The role that a name suggests, if any."""
    words = split_name(name)[1].lower()
    return next((role for role, pattern in _ROLES if re.fullmatch(pattern, words)), None)


def file_name(file: SourceFile) -> tuple[str | None, str]:
    """The split and the remaining words of a file's name; its folder may give the split."""
    part, stem = split_name(PurePath(file.name).stem)
    folder_part, folder = split_name(PurePath(file.origin).parent.name)
    return part or (None if folder else folder_part), stem


def _stems(files: list[SourceFile]) -> dict[str, str]:
    """Each file's name without its split and without the words that all the names begin with."""
    stems = {file.origin: file_name(file)[1] for file in files}
    folders = {file.origin: split_name(PurePath(file.origin).parent.name)[1] for file in files}
    if len(set(folders.values())) > 1:
        # As in hue/train.npy beside sift/train.npy.
        stems = {origin: stem or folders[origin] for origin, stem in stems.items()}
    by_position = zip(*(stem.split("_") for stem in stems.values()), strict=False)
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, by_position)))
    return {origin: "_".join(stem.split("_")[shared:]) or stem for origin, stem in stems.items()}


def _checked_role(variable: Variable, role: Role | None, alone: bool) -> Role:
    """The role that a name suggests, if the content bears it out."""
    if variable.problem is not None:
        return "other"
    if variable.texts is not None:
        if role in (None, "other") and all(map(FILE_SUFFIX.search, variable.texts)):
            return "ids"
        if role in ("labels", "classes"):
            # Class names never repeat, and one label per image always does.
            repeats = len(set(variable.texts)) < len(variable.texts)
            return "labels" if role == "labels" and repeats else "classes"
        return role or "other"
    if min(variable.shape) > 1:
        return role if role in ("labels", "other") else "view"
    if role is None and max(variable.shape) > 1:
        return "view" if alone or _FEATURES.fullmatch(_last_name(variable)) else "other"
    return role if role and max(variable.shape) > 1 else "other"


def _last_name(variable: Variable) -> str:
    name = variable.path[-1]
    return name if "{" in name else split_name(name)[1]


def _as_train_and_test(variables: list[Variable]) -> list[Variable]:
    """The variables with a database and its queries renamed, if they are the only two parts."""

    def renamed(name: str) -> str:
        for part, words in _RETRIEVAL.items():
            name = words.sub(f"_{part}_", name)
        return name

    def parts(some: list[Variable]) -> set[str | None]:
        named = ((PurePath(v.file.name).stem, *v.path) for v in some)
        return {split_name(name)[0] for names in named for name in names}

    files = {v.file: replace(v.file, name=renamed(v.file.name)) for v in variables}
    changed = [replace(v, file=files[v.file], path=tuple(map(renamed, v.path))) for v in variables]
    applies = "train" not in parts(variables) and {"train", "test"} <= parts(changed)
    return changed if applies else variables


def name_variables(variables: list[Variable]) -> list[Named]:
    """Give each variable its name, role and split."""
    named = _named(_as_train_and_test(variables))
    return [replace(entry, variable=own) for entry, own in zip(named, variables, strict=True)]


def _named(variables: list[Variable]) -> list[Named]:
    stems = _stems([variable.file for variable in variables if variable.matrix is not None])
    per_file = Counter(variable.file.origin for variable in variables)
    entries = []
    for variable in variables:
        part, stem = file_name(variable.file)
        stem = stems.get(variable.file.origin, stem)
        inner = [split_name(name) for name in variable.path]
        part = next((found for found, _ in reversed(inner) if found), part)
        if variable.role == "split":
            # It is of all the images, although it may be called is_test.
            part = None
        own = next((words for _, words in reversed(inner) if words), "")
        alone = not own or per_file[variable.file.origin] == 1
        role = variable.role or _checked_role(
            variable, role_of(own) or (role_of(stem) if alone else None), alone
        )
        name = (stem or own or "Features") if alone else own
        entries.append(Named(variable, name, role, part, stem))

    # Views that share a name, like X in hue.mat and in sift.mat, are named after what holds them.
    uses = Counter((e.name.lower(), e.part) for e in entries if e.role == "view")
    shared = {name for (name, _), count in uses.items() if count > 1}
    return [
        replace(entry, name=_holder(entry, entries))
        if entry.role == "view" and entry.name.lower() in shared
        else entry
        for entry in entries
    ]


def _holder(entry: Named, entries: list[Named]) -> str:
    variable = entry.variable
    views = [e for e in entries if e.role == "view" and e.variable.file is variable.file]
    if len({view.name for view in views}) == 1 and len({view.part for view in views}) == len(views):
        return entry.stem or entry.name
    in_one_file = sum((e.name, e.part) == (entry.name, entry.part) for e in views) > 1
    words = variable.path if in_one_file else (entry.stem, *variable.path)
    return split_name("_".join(words))[1]


# Its released name.
Entry = Named
