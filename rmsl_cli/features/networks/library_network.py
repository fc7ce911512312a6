"""A view from any model of timm, transformers or OpenCLIP, with its published preprocessing."""

import re
from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks import libraries
from rmsl_cli.features.networks.name_reader import NameReader
from rmsl_cli.features.networks.network import Network
from rmsl_cli.features.networks.pixels import without_long_ends
from rmsl_cli.features.networks.pretrained import pooled
from rmsl_cli.features.networks.torch_runtime import TorchForm
from rmsl_cli.features.networks.weight_files import (
    CONFIG,
    OPEN_CLIP_CONFIG,
    PREPROCESSING,
    WeightsFile,
    read_settings,
)
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

_TIMM_PREPROCESSING = ("input_size", "interpolation", "crop_pct", "crop_mode", "mean", "std")


class LibraryNetwork(Network):
    """The features that a library's model gives before its classifier."""

    has_onnx_form = False

    @staticmethod
    def of(weights: WeightsFile) -> "LibraryNetwork":
        """The encoder for weights that were found. With a text tower it reads names too."""
        library = libraries.library_of(weights)
        require(library, "torch")
        recipe = {"source": weights.source, "sha256": weights.digest(), "library": library}
        settings = {"preprocessing": _preprocessing(weights)}
        if libraries.has_text_tower(weights):
            return LibraryNameReader({"kind": "torch-text"} | recipe | settings, weights)
        return LibraryNetwork({"kind": "torch"} | recipe | settings, weights)

    def torch_form(self) -> TorchForm:
        weights = self.weights()
        if _preprocessing(weights) != self.recipe["preprocessing"]:
            raise InputError(
                f"the preprocessing of {weights.source} has changed since this view was made, so "
                "new photos would not be encoded alike. Restore it, or make the view again."
            )
        form, self._pixels = libraries.image_tower(weights)
        return form

    def encode(self, batch: Batch) -> Array:
        photos = [self._pixels(without_long_ends(image)) for image in batch.images]
        return np.stack([pooled(output) for output in self.run(photos)])


class LibraryNameReader(LibraryNetwork, NameReader):
    """A model such as CLIP, which embeds the classes' names in the space of its photos."""

    title = "network"
    prompt = "a photo of a {}."

    def text_of(self, name: str) -> str:
        # A description may bring its own article.
        return re.sub(r"^(a photo of) a (an?|the) ", r"\1 \2 ", super().text_of(name))

    def text_tower(self, names: list[str]) -> Callable[[Sequence[str]], Array]:
        tower = libraries.text_tower(self.weights())
        for name in names:
            # The tokenizers cut a text in silence. One more word then changes nothing.
            if tower.tokens(self.text_of(name)) == tower.tokens(f"{self.text_of(name)} more"):
                raise InputError(
                    f"'{name}' is longer than {self.recipe['source']} reads. "
                    "Give the class a shorter text with --describe."
                )
        # A tokenizer cannot be shared between threads.
        one_at_a_time = Lock()

        def embed_batch(batch: Sequence[str]) -> Array:
            with one_at_a_time, require("torch", "torch").inference_mode():
                return tower.rows([self.text_of(name) for name in batch]).numpy()

        return embed_batch

    def n_tokens(self) -> int:
        if self.recipe["library"] != "open_clip":
            return super().n_tokens()
        text = _open_clip_settings(self.weights()).get("model_cfg", {}).get("text_cfg", {})
        # A text tower from transformers keeps its vocabulary in its own files.
        is_multilingual = re.search("xlm|nllb|mt5", text.get("hf_model_name", ""))
        return 250_000 if is_multilingual else int(text.get("vocab_size", 0))


def _open_clip_settings(weights: WeightsFile) -> dict[str, Any]:
    return read_settings(weights.companion(OPEN_CLIP_CONFIG))


def _preprocessing(weights: WeightsFile) -> dict[str, Any]:
    """The settings by which the library prepares a photo."""
    library = libraries.library_of(weights)
    if library == "open_clip":
        return dict(_open_clip_settings(weights).get("preprocess_cfg", {}))
    weights.need(CONFIG)
    if library == "transformers":
        weights.need(PREPROCESSING)
        return weights.preprocessing
    # Early configs of timm have these at their top.
    settings = weights.config.get("pretrained_cfg", weights.config)
    return {key: settings[key] for key in _TIMM_PREPROCESSING if key in settings}
