"""SigLIP (Zhai et al. 2023), which embeds photos and the classes' names in one space."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks.pretrained import Network
from rmsl_cli.features.networks.runtime import LoadedNetwork, open_session
from rmsl_cli.features.networks.siglip_towers import DEFAULTS, TOKENS, build_text, build_vision
from rmsl_cli.features.networks.weight_files import WeightsFile
from rmsl_cli.features.photo_cache import Shelf, make_key, row_to_bytes, rows_from_bytes
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require
from rmsl_cli.utils.text import listing

if TYPE_CHECKING:
    from PIL.Image import Image

PROMPT = "a photo of {}."
TOKENIZER = "tokenizer.json"
_END_TOKEN = "</s>"
# Pillow's number for bilinear resampling, as a preprocessor_config.json gives it.
_BILINEAR = 2
# The English models have 32,000 tokens, and those that read many languages 250,000 or more.
_MULTILINGUAL_TOKENS = 100_000


class Siglip(Network):
    """SigLIP's image tower, with the text tower for `embed`."""

    @classmethod
    def of(cls, weights: WeightsFile) -> "Siglip":
        """The encoder of a model that has transformers' layout."""
        vision = DEFAULTS | weights.config.get("vision_config", {})
        text = DEFAULTS | weights.config.get("text_config", {})
        if any(tower["hidden_act"] != DEFAULTS["hidden_act"] for tower in (vision, text)):
            raise InputError(f"{weights.source}: its hidden_act is not SigLIP's. Name another.")
        recipe = {"kind": "siglip", "source": weights.source, "sha256": weights.digest()}
        # SigLIP was trained on bicubic resizing, and SigLIP 2 on bilinear.
        if weights.preprocessing.get("resample") == _BILINEAR:
            recipe["resample"] = "bilinear"
        return cls(recipe | {"side": vision["image_size"]}, weights)

    @property
    def has_int8_form(self) -> bool:
        return True

    def prepare(self) -> None:
        with self._tower("vision") as (config, weights):
            model = build_vision(config, weights, self.is_int8)
        self._session = LoadedNetwork(model, self.recipe["source"])

    def encode(self, batch: Batch) -> Array:
        photos = [self.pixels(image) for image in batch.images]
        return np.vstack([row for (row,) in self._session.run(photos, self._session.outputs)])

    def pixels(self, image: "Image") -> Array:
        """The whole photo, squeezed to a square as in SigLIP's training, from -1 to 1."""
        from PIL.Image import Resampling

        resampling = Resampling[self.recipe.get("resample", "bicubic").upper()]
        side = self.recipe["side"]
        square = image.resize((side, side), resampling)
        return (np.asarray(square, dtype=np.float32) / 127.5 - 1).transpose(2, 0, 1)

    def embed(self, names: Sequence[str], workspace: Workspace) -> Array:
        """One row for each name. The text tower is loaded only for names that are not cached."""
        self._warn_of_unreadable(names)
        # The key holds all that a vector depends on: the weights, the prompt and its lower case.
        shelf = Shelf(workspace.folder, make_key("names", self.recipe["sha256"], PROMPT, "lower"))
        if missing := sorted(shelf.missing(names)):
            self._embed_into(shelf, missing, workspace)
        return rows_from_bytes(shelf.get(names))

    def _embed_into(self, shelf: Shelf, names: list[str], workspace: Workspace) -> None:
        with self._tower("text") as (config, weights):
            token_vectors = weights["embeddings.token_embedding.weight"]
            text_length = len(weights["embeddings.position_embedding.weight"])
            tokens = self._tokens(names, text_length)
            session = open_session(build_text(config, weights), self.recipe["source"])

        def embed_batch(batch: Sequence[str]) -> Array:
            texts = np.stack([token_vectors[tokens[name]] for name in batch])
            (rows,) = session.run(None, {TOKENS: texts.astype(np.float32)})
            return rows

        for batch, rows in workspace.map(embed_batch, names, "names", "names"):
            shelf.put(zip(batch, map(row_to_bytes, rows), strict=True))

    def _warn_of_unreadable(self, names: Sequence[str]) -> None:
        codes = [name for name in names if _is_a_code(name)]
        if codes:
            warn(f"SigLIP reads words; say what {listing(codes)} show with --describe NAME=TEXT.")
        foreign = [name for name in names if _has_foreign_letters(name)]
        if foreign and not self._is_multilingual():
            warn(
                f"this SigLIP reads English; say what {listing(foreign)} show with --describe "
                "NAME=TEXT, or use --views siglip2, which reads many languages."
            )

    def _is_multilingual(self) -> bool:
        n_tokens = self.weights().config.get("text_config", {}).get("vocab_size", 0)
        return bool(n_tokens > _MULTILINGUAL_TOKENS)

    def _tokenizer(self) -> tuple[Any, int]:
        """The tokenizer, set neither to pad nor to truncate, and the token to pad with."""
        library = require("tokenizers", "networks")
        path = self.weights().companion(TOKENIZER)
        try:
            stored = json.loads(path.read_bytes())
            settings = stored | {"truncation": None, "padding": None}
            tokenizer = library.Tokenizer.from_str(json.dumps(settings))
            # From version 1 on, the library needs this further step.
            if hasattr(tokenizer, "compile"):
                tokenizer = tokenizer.compile()
            # SigLIP 2 names its padding, and SigLIP pads with its end token.
            padding = stored.get("padding")
            pad = int(padding["pad_id"] if padding else tokenizer.token_to_id(_END_TOKEN))
        # The library raises no narrower class.
        except Exception as error:
            raise InputError(
                f"{path} is not SigLIP's whole tokenizer ({error}). Fetch it again."
            ) from error
        return tokenizer, pad

    def _tokens(self, names: list[str], length: int) -> dict[str, list[int]]:
        """For each name, the tokens of its prompt, padded to `length`."""
        tokenizer, pad = self._tokenizer()
        tokens = {}
        for name in names:
            # The tokenizer drops punctuation, and would join the words of plant_life.
            text = PROMPT.format(re.sub("[_|]", " ", name))
            # Both models were trained on lower case, but SigLIP 2's tokenizer keeps capitals.
            ids = list(tokenizer.encode(text.lower()).ids)
            if len(ids) > length:
                raise InputError(
                    f"'{name}' takes {len(ids)} tokens, and SigLIP reads {length}. "
                    "Give the class a shorter text with --describe."
                )
            tokens[name] = ids + [pad] * (length - len(ids))
        return tokens

    @contextmanager
    def _tower(self, name: str) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
        """One tower's settings and weights. A KeyError in the block becomes an InputError."""
        weights = self.weights()
        reader = require("safetensors", "networks")
        prefix = f"{name}_model."
        try:
            with reader.safe_open(weights.path, "numpy") as file:
                keys = [key for key in file.keys() if key.startswith(prefix)]  # noqa: SIM118
                tensors = {key.removeprefix(prefix): file.get_tensor(key) for key in keys}
            yield weights.config.get(f"{name}_config", {}), tensors
        except (KeyError, TypeError, reader.SafetensorError) as error:
            raise InputError(
                f"{weights.path} does not hold the whole float weights of SigLIP's {name} tower "
                f"({error!r}). Download it again."
            ) from error


def _is_a_code(name: str) -> bool:
    """Whether a name, such as C7, has no two letters in a row."""
    return name.isascii() and not re.search("[A-Za-z]{2}", name)


def _has_foreign_letters(name: str) -> bool:
    return any(character.isalpha() and not character.isascii() for character in name)
