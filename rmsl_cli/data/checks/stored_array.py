"""What the checks need to know of an array in a user's file."""

from typing import Protocol

from rmsl_cli.utils.arrays import Array


class StoredArray(Protocol):
    """A matrix or a list of `texts`, or else something whose `problem` says why it is neither."""

    @property
    def origin(self) -> str:
        """Its file, as messages name it."""

    @property
    def name(self) -> str: ...

    @property
    def is_called_ids(self) -> bool:
        """Whether its name or its format says that it holds ids."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def texts(self) -> list[str] | None: ...

    @property
    def ids(self) -> list[str] | None:
        """The ids of its rows, if it is part of a table that has some."""

    @property
    def problem(self) -> str | None: ...

    def array(self) -> Array: ...

    def words(self) -> list[str]: ...
