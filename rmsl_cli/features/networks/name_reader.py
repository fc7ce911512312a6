"""The base class of the networks that also embed the classes' names."""

import re
from collections.abc import Callable, Sequence

from rmsl_cli.errors import warn
from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.networks.network import Network
from rmsl_cli.features.photo_cache import Shelf, make_key, row_to_bytes, rows_from_bytes
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

# The English models have up to 50,000 tokens, and those that read many languages 250,000 or more.
_MULTILINGUAL_TOKENS = 100_000


class NameReader(Network):
    """A network with a text tower. A subclass gives `text_tower` and `n_tokens`."""

    title: str
    prompt = "a photo of {}."

    def embed(self, names: Sequence[str], workspace: Workspace) -> Array:
        """One row for each name. The text tower is loaded only for names that are not cached."""
        self._warn_of_unreadable(names)
        # The key holds all that a vector depends on: the weights, the prompt and its lower case.
        key = make_key("names", self.recipe["sha256"], self.prompt, "lower")
        shelf = Shelf(workspace.folder, key)
        if missing := sorted(shelf.missing(names)):
            for batch, rows in workspace.map(self.text_tower(missing), missing, "names", "names"):
                shelf.put(zip(batch, map(row_to_bytes, rows), strict=True))
        return rows_from_bytes(shelf.get(names))

    def text_of(self, name: str) -> str:
        """The text that is embedded for a name."""
        # A tokenizer may drop punctuation, and would join the words of plant_life. The models were
        # trained on lower case, but some tokenizers keep capitals.
        return self.prompt.format(re.sub("[_|]", " ", name)).lower()

    def text_tower(self, names: list[str]) -> Callable[[Sequence[str]], Array]:
        """The function from some of these names to their rows. A name too long is an error."""
        raise NotImplementedError

    def n_tokens(self) -> int:
        """The size of the text tower's vocabulary, or 0 if its settings do not say."""
        return int(self.weights().config.get("text_config", {}).get("vocab_size", 0))

    def _warn_of_unreadable(self, names: Sequence[str]) -> None:
        codes = [name for name in names if _is_a_code(name)]
        if codes:
            warn(
                f"{self.title} reads words; say what {listing(codes)} show with --describe "
                "NAME=TEXT."
            )
        foreign = [name for name in names if _has_foreign_letters(name)]
        if foreign and self.n_tokens() <= _MULTILINGUAL_TOKENS:
            warn(
                f"this {self.title} reads English; say what {listing(foreign)} show with "
                "--describe NAME=TEXT, or use --views siglip2, which reads many languages."
            )


def _is_a_code(name: str) -> bool:
    """Whether a name, such as C7, has no two letters in a row."""
    return name.isascii() and not re.search("[A-Za-z]{2}", name)


def _has_foreign_letters(name: str) -> bool:
    return any(character.isalpha() and not character.isascii() for character in name)
