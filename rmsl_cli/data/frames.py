"""The pandas objects that `from_arrays` is given. Their index holds ids, so it joins their rows."""

from typing import Any

from rmsl_cli.data.checks.joined import NO_ROW, is_counter, rows_of
from rmsl_cli.errors import InputError

_BY_PLACE = "Give them one index, or pass .to_numpy() of each to take the rows as they stand."


def in_one_order(given: dict[str, Any], source: str) -> dict[str, Any]:
    """Some per-image arguments, by what messages call them, in the order of the first."""
    ids = {key: list(map(str, each.index)) for key, each in given.items() if hasattr(each, "iloc")}
    if _is_shuffled_against_ids(given, ids):
        return _in_order_of_ids(given, ids, source)
    first, *others = list(ids) or [""]
    differing = [key for key in others if ids[key] != ids[first]]
    # An index that only counts the rows says nothing beside names or other numbers.
    named = [key for key in ids if not is_counter(ids[key])]
    counted = [key for key in ids if key not in named]
    for key in named:
        if counted and set(ids[key]) == set(ids[counted[0]]):
            raise InputError(
                f"{source}: the index of {key} is that of {counted[0]} in another order, and "
                f"may or may not have been reset there. {_BY_PLACE}"
            )
    if not differing or all(ids[key] == ids[named[0]] for key in named):
        return given
    if plain := [key for key in given if key not in named]:
        raise InputError(
            f"{source}: {' and '.join(named)} differ in their index, and {plain[0]} has none to "
            f"say which of them it follows. {_BY_PLACE}"
        )
    joined = {}
    for key, each in given.items():
        rows = rows_of(ids[first], ids[key], f"{source}: {key}")
        if (rows == NO_ROW).any() or len(rows) != len(each):
            raise InputError(f"{source}: {first} and {key} index other images. {_BY_PLACE}")
        joined[key] = each.iloc[rows]
    return joined


def _is_shuffled_against_ids(given: dict[str, Any], indexes: dict[str, list[str]]) -> bool:
    if "ids" not in given or "ids" in indexes:
        return False
    ids = list(map(str, given["ids"]))
    named = [index for index in indexes.values() if not is_counter(index)]
    return any(index != ids and sorted(index) == sorted(ids) for index in named)


def _in_order_of_ids(
    given: dict[str, Any], indexes: dict[str, list[str]], source: str
) -> dict[str, Any]:
    """A plain list of ids names the rows of the plain arrays, and the frames are joined to it."""
    ids = list(map(str, given["ids"]))
    joined = dict(given)
    for key, index in indexes.items():
        if sorted(index) != sorted(ids):
            raise InputError(f"{source}: {key} indexes other images than ids names. {_BY_PLACE}")
        joined[key] = given[key].iloc[rows_of(ids, index, f"{source}: {key}")]
    return joined
