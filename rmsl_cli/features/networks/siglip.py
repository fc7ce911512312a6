"""SigLIP (Zhai et al. 2023), which embeds photos and the classes' names in one space."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch, Encoder
from rmsl_cli.features.networks import libraries
from rmsl_cli.features.networks.name_reader import NameReader
from rmsl_cli.features.networks.network import Runner
from rmsl_cli.features.networks.pixels import Statistics, squeezed
from rmsl_cli.features.networks.runtime import LoadedNetwork, open_session
from rmsl_cli.features.networks.siglip_towers import DEFAULTS, TOKENS, build_text, build_vision
from rmsl_cli.features.networks.torch_runtime import TorchForm, loading
from rmsl_cli.features.networks.weight_files import OPEN_CLIP_WEIGHTS, WeightsFile
from rmsl_cli.features.networks.windows import WINDOWS, window_masks
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

TOKENIZER = "tokenizer.json"
_END_TOKEN = "</s>"
# Pillow's number for bilinear resampling, as a preprocessor_config.json gives it.
_BILINEAR = 2
# Its pixels run from -1 to 1.
_STATISTICS = Statistics([0.5] * 3, [0.5] * 3)


def is_plain_siglip(weights: WeightsFile) -> bool:
    """Whether a model has transformers' layout, and the layers that `Siglip` knows."""
    towers = [DEFAULTS | weights.config.get(f"{name}_config", {}) for name in ("vision", "text")]
    has_its_activation = all(tower["hidden_act"] == DEFAULTS["hidden_act"] for tower in towers)
    is_siglip = weights.config.get("model_type") == "siglip"
    return is_siglip and has_its_activation and weights.path.name != OPEN_CLIP_WEIGHTS


class Siglip(NameReader):
    """SigLIP's image tower, with the text tower for `embed`."""

    title = "SigLIP"
    has_int8_form = True

    @classmethod
    def of(cls, weights: WeightsFile) -> "Siglip":
        """The encoder of a model for which `is_plain_siglip` holds."""
        vision = DEFAULTS | weights.config.get("vision_config", {})
        recipe = {"kind": "siglip", "source": weights.source, "sha256": weights.digest()}
        # SigLIP was trained on bicubic resizing, and SigLIP 2 on bilinear.
        if weights.preprocessing.get("resample") == _BILINEAR:
            recipe["resample"] = "bilinear"
        return cls(recipe | {"side": vision["image_size"]}, weights)

    def with_regions(self) -> "Siglip":
        """The same view, whose pass over a photo also gives its region vectors."""
        return Siglip(self.recipe | {"regions": WINDOWS}, self._weights)

    @cached_property
    def regions(self) -> "Regions | None":
        """The encoder of the region vectors, if the recipe asks for them."""
        return Regions(self) if "regions" in self.recipe else None

    def _windows(self) -> Array | None:
        if "regions" not in self.recipe:
            return None
        vision = DEFAULTS | self.weights().config.get("vision_config", {})
        side = self.recipe["side"] // vision["patch_size"]
        return window_masks(self.recipe["regions"], side)

    def onnx_runner(self) -> Runner:
        with self._tower("vision") as (config, weights):
            model = build_vision(config, weights, self.precision == "int8", self._windows())
        session = LoadedNetwork(model, self.recipe["source"])
        return lambda photos: [
            rows for (rows,) in session.run(_STATISTICS.standardised(photos), session.outputs)
        ]

    def torch_form(self) -> TorchForm:
        torch, weights = require("torch", "torch"), self.weights()
        vision = weights.config.get("vision_config", {}) | {"model_type": "siglip_vision_model"}
        with loading(weights.source, "transformers"):
            model = libraries.transformers_model(weights, vision)
        head = next(module for module in model.modules() if hasattr(module, "probe"))
        windows = self._windows()

        def forward(pixels: Any) -> Any:
            output = model(pixels)
            whole, tokens = output.pooler_output[:, None], output.last_hidden_state
            if windows is None:
                return whole
            probes = head.probe.expand(len(tokens), len(windows), -1)
            outside = torch.from_numpy(~windows).to(tokens.device)
            pooled, _ = head.attention(probes, tokens, tokens, attn_mask=outside)
            return torch.cat([whole, pooled + head.mlp(head.layernorm(pooled))], dim=1)

        return TorchForm(model, forward, _STATISTICS)

    def encode(self, batch: Batch) -> Array:
        return self.embeddings(batch)[:, 0]

    def embeddings(self, batch: Batch) -> Array:
        """Photos x embeddings x channels: the whole photo's, and then those of its regions."""
        # The whole photo is squeezed to a square, as in SigLIP's training.
        side, resampling = self.recipe["side"], self.recipe.get("resample", "bicubic")
        resize = partial(squeezed, size=(side, side), resampling=resampling)
        return batch.shared(self, lambda: np.stack(self.run(batch.resized(resize))))

    def text_tower(self, names: list[str]) -> Callable[[Sequence[str]], Array]:
        with self._tower("text") as (config, weights):
            token_vectors = weights["embeddings.token_embedding.weight"]
            text_length = len(weights["embeddings.position_embedding.weight"])
            tokens = self._tokens(names, text_length)
            session = open_session(build_text(config, weights), self.recipe["source"])

        def embed_batch(batch: Sequence[str]) -> Array:
            texts = np.stack([token_vectors[tokens[name]] for name in batch])
            (rows,) = session.run(None, {TOKENS: texts.astype(np.float32)})
            return rows

        return embed_batch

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
            ids = list(tokenizer.encode(self.text_of(name)).ids)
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


class Regions(Encoder):
    """The region vectors of a `Siglip`, side by side in one row for each photo."""

    # Half precision changes a cosine by under 1e-6, and these rows are long.
    row_type = "<f2"

    def __init__(self, whole: Siglip) -> None:
        super().__init__({"kind": "regions", "of": whole.key, "windows": whole.recipe["regions"]})
        self._whole = whole
        self.count = sum(int(along) ** 2 for along, _ in whole.recipe["regions"])

    def prepare(self, device: str = "cpu") -> None:
        if not hasattr(self._whole, "run"):
            self._whole.prepare(device)
        self.is_on_gpu = self._whole.is_on_gpu

    def encode(self, batch: Batch) -> Array:
        embeddings = self._whole.embeddings(batch)
        return embeddings[:, 1:].reshape(len(embeddings), -1)
