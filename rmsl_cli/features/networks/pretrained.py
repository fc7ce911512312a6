"""A view from any pretrained network: the whole photo in, its pooled last features out."""

import re
from math import sqrt
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import announce
from rmsl_cli.features.encoder import Batch, Encoder
from rmsl_cli.features.networks.resnet import build_resnet
from rmsl_cli.features.networks.runtime import LoadedNetwork
from rmsl_cli.features.networks.transformer import build_transformer
from rmsl_cli.features.networks.weight_files import CONFIG, PREPROCESSING, WeightsFile, find_weights
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGENET_MEAN = [0.485, 0.456, 0.406]
IMAGENET_STD = [0.229, 0.224, 0.225]
# Of an ONNX model's outputs, the first of these that it has is used, or else its own first.
_PREFERRED_OUTPUTS = ("image_embeds", "last_hidden_state")
_DEFAULT_SIDE = 224
_DEFAULT_PATCH_SIDE = 16
# A photo that is wider or taller than this is squeezed.
_WIDEST_ASPECT = 2.0


class Network(Encoder):
    """An encoder whose weights stay in their own file; the recipe holds its digest."""

    def __init__(self, recipe: dict[str, Any], weights: WeightsFile | None = None) -> None:
        super().__init__(recipe)
        self._weights = weights

    def weights(self) -> WeightsFile:
        """The weights that the recipe was made with."""
        if self._weights is None:
            found = find_weights(self.recipe["source"])
            if found.digest() != self.recipe["sha256"]:
                raise InputError(
                    f"the weights of {found.source} have changed since this view was made, so new "
                    "photos would not be encoded alike. Restore them, or make the view again."
                )
            self._weights = found
        return self._weights

    @property
    def has_int8_form(self) -> bool:
        """Whether `in_int8` is faster. Convolutions in 8 bits are slower, and much less exact."""
        return False

    @property
    def is_int8(self) -> bool:
        """Whether it multiplies in 8 bits. A recipe without a precision means full precision."""
        return self.recipe.get("precision") == "int8"

    def in_int8(self) -> Self:
        """The same network in 8 bits, with a recipe and a place in the cache of its own."""
        return type(self)(self.recipe | {"precision": "int8"}, self._weights)


class Pretrained(Network):
    """A ResNet, ViT or DINOv2 given by its weights, or any network given as ONNX."""

    @classmethod
    def find(cls, source: str) -> "Pretrained":
        """The encoder for a hub name, a folder or a file."""
        return cls.of(find_weights(source))

    @classmethod
    def of(cls, weights: WeightsFile) -> "Pretrained":
        """The encoder for weights that were found."""
        weights.need(CONFIG)
        recipe = {"kind": "network", "source": weights.source, "sha256": weights.digest()}
        return cls(recipe | {"family": _family(weights)} | _preprocessing(weights), weights)

    @property
    def has_int8_form(self) -> bool:
        return bool(self.recipe["family"] == "transformer")

    def prepare(self) -> None:
        weights = self.weights()
        model = weights.path if weights.is_onnx else self._build()
        self._session = LoadedNetwork(model, weights.source)
        outputs = self._session.outputs
        self._output = next((name for name in _PREFERRED_OUTPUTS if name in outputs), outputs[0])

    def _build(self) -> bytes:
        weights = self.weights()
        reader = require("safetensors.numpy", "networks")
        weights.need(CONFIG)
        try:
            stored = reader.load_file(weights.path)
            if self.recipe["family"] == "resnet":
                return build_resnet(weights.config, stored)
            return build_transformer(weights.config, stored, self.is_int8)
        except (KeyError, TypeError, require("safetensors", "networks").SafetensorError) as error:
            raise InputError(
                f"{weights.path} does not hold the whole float weights of a "
                f"{self.recipe['family']} ({error!r}). Download it again, or give an ONNX export."
            ) from error

    def encode(self, batch: Batch) -> Array:
        photos = [self.pixels(image) for image in batch.images]
        return np.stack([_pool(last) for (last,) in self._session.run(photos, [self._output])])

    def pixels(self, image: "Image") -> Array:
        """The whole photo at the network's own pixel count, normalised, 3 x height x width.

        The usual centre crop would cut away things that a tag may name.
        """
        from PIL.Image import Resampling

        resized = image.resize(self._input_size(image), Resampling.BICUBIC)
        return standardised(resized, self.recipe["mean"], self.recipe["std"])

    def _input_size(self, image: "Image") -> tuple[int, int]:
        """A width and height in the photo's proportions, with about side x side pixels."""
        side = self.recipe["side"]
        if self.recipe["family"] == "onnx":
            # An exported graph may be fixed to a size that its input does not declare.
            return self._session.size or (side, side)
        aspect = np.clip(image.width / image.height, 1 / _WIDEST_ASPECT, _WIDEST_ASPECT)
        stretch = sqrt(aspect)
        patch_side = self.recipe["unit"]
        width = patch_side * round(side * stretch / patch_side)
        height = patch_side * round(side / stretch / patch_side)
        return width, height


def standardised(image: "Image", mean: list[float], std: list[float]) -> Array:
    """The photo as 3 x height x width, scaled to [0, 1] and then standardised by channel."""
    values = np.asarray(image, dtype=np.float32) / 255
    values = (values - np.asarray(mean, np.float32)) / np.asarray(std, np.float32)
    return values.transpose(2, 0, 1)


def _pool(output: Array) -> Array:
    """One photo's output as a vector."""
    output = output.astype(np.float32)
    if output.ndim == 2:
        # A transformer gives tokens x channels.
        class_token, patch_tokens = output[0], output[1:]
        return np.concatenate([class_token, patch_tokens.mean(axis=0)])
    # Any other network has its channels first, and perhaps rows and columns to average over.
    return output.reshape(len(output), -1).mean(axis=1)


def _family(weights: WeightsFile) -> str:
    """Which code runs the network: "onnx", "resnet" or "transformer"."""
    if weights.is_onnx:
        return "onnx"
    config = weights.config
    kind = str(config.get("model_type") or config.get("architecture") or "unknown")
    activation = config.get("hidden_act")
    is_timm_resnet = re.fullmatch(r"(wide_)?resnet\d+(_2)?", kind)
    if is_timm_resnet or (kind == "resnet" and activation == "relu"):
        return "resnet"
    if kind in ("vit", "dinov2") and activation == "gelu" and not config.get("use_swiglu_ffn"):
        return "transformer"
    raise InputError(
        f"{weights.source}: its architecture ({kind}, by config.json) is not a plain ResNet, ViT, "
        "DINOv2 or SigLIP. Name an ONNX export of it: NAME=model.onnx or "
        "NAME=owner/model/FILE.onnx."
    )


def _preprocessing(weights: WeightsFile) -> dict[str, Any]:
    """The input's side, the multiple that sizes are rounded to, and the channel statistics."""
    # transformers keeps these in a file of their own, and timm in a part of config.json.
    settings = weights.preprocessing
    timm = weights.config.get("pretrained_cfg", {})
    if not timm:
        weights.need(PREPROCESSING)
    if not (settings.get("image_mean") or timm.get("mean")):
        announce(f"{weights.source}: no {PREPROCESSING} gives its statistics; using ImageNet's")
    size = settings.get("crop_size") or settings.get("size")
    if not size:
        size = timm["input_size"][-1] if "input_size" in timm else _DEFAULT_SIDE
    return {
        "side": min(size.values()) if isinstance(size, dict) else size,
        "unit": weights.config.get("patch_size", _DEFAULT_PATCH_SIDE),
        "mean": settings.get("image_mean") or timm.get("mean", IMAGENET_MEAN),
        "std": settings.get("image_std") or timm.get("std", IMAGENET_STD),
    }
