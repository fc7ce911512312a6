"""Which of the review's requests may run at the same time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rmsl_cli.tagging.answer_log import AnswerLog

# The methods of `LiveReview` that need the log alone, and those that change the list of tags.
_ANSWERING = ("answer", "undo")
_CHANGING_TAGS = ("add_tag", "rename_tag", "remove_tag")


class Turns:
    """Learning and writing may take minutes, and an answer never waits for them."""

    def __init__(self, log: AnswerLog) -> None:
        self._log = log
        self._learning = threading.Lock()
        self._answering = threading.Lock()

    @contextmanager
    def of(self, action: str) -> Iterator[None]:
        """The block in which the method of this name may run."""
        if action in _ANSWERING:
            with self._answering:
                yield
        elif action in _CHANGING_TAGS:
            with self._learning, self._answering:
                yield
        else:
            with self._learning, self._log.held():
                yield

    def end(self) -> None:
        """Wait for the requests in progress, and keep all others out."""
        self._learning.acquire()
        self._answering.acquire()
