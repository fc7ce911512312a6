"""A view from a ResNet, ViT, DINOv2 or ONNX file: the whole photo in, its pooled features out."""

import re
from functools import partial
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import announce
from rmsl_cli.features.encoder import Batch, Resize
from rmsl_cli.features.networks import libraries
from rmsl_cli.features.networks.network import Network, Runner
from rmsl_cli.features.networks.pixels import IMAGENET, Statistics, in_proportion, squeezed
from rmsl_cli.features.networks.resnet import build_resnet
from rmsl_cli.features.networks.runtime import LoadedNetwork
from rmsl_cli.features.networks.torch_runtime import TorchForm, loading
from rmsl_cli.features.networks.transformer import build_transformer
from rmsl_cli.features.networks.weight_files import CONFIG, PREPROCESSING, WeightsFile
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

# Of an ONNX model's outputs, the first of these that it has is used, or else its own first.
_PREFERRED_OUTPUTS = ("image_embeds", "last_hidden_state")
_DEFAULT_SIDE = 224
_DEFAULT_PATCH_SIDE = 16


class Pretrained(Network):
    """A ResNet, ViT or DINOv2 given by its weights, or any network given as ONNX."""

    def __init__(self, recipe: dict[str, Any], weights: WeightsFile | None = None) -> None:
        super().__init__(recipe, weights)
        self.has_torch_form = recipe["family"] != "onnx"
        self.has_int8_form = recipe["family"] == "transformer"
        self._statistics = Statistics(recipe["mean"], recipe["std"])

    @classmethod
    def of(cls, weights: WeightsFile) -> "Pretrained":
        """The encoder for weights that were found."""
        recipe = {"kind": "network", "source": weights.source, "sha256": weights.digest()}
        return cls(recipe | {"family": family_of(weights)} | _preprocessing(weights), weights)

    def onnx_runner(self) -> Runner:
        weights = self.weights()
        model = weights.path if weights.is_onnx else self._build()
        session = self._session = LoadedNetwork(model, weights.source)
        outputs = session.outputs
        output = next((name for name in _PREFERRED_OUTPUTS if name in outputs), outputs[0])
        standardised = self._statistics.standardised
        return lambda photos: [last for (last,) in session.run(standardised(photos), [output])]

    def torch_form(self) -> TorchForm:
        weights = self.weights()
        weights.need(CONFIG)
        library = libraries.library_of(weights)
        with loading(weights.source, library):
            if library == "timm":
                model = libraries.timm_model(weights)
                return TorchForm(model, model, self._statistics)
            model = libraries.transformers_model(weights)
        if self.recipe["family"] == "resnet":
            return TorchForm(model, lambda pixels: model(pixels).pooler_output, self._statistics)
        # DINOv2 fits its positions to any grid unasked.
        any_grid = {"interpolate_pos_encoding": True} if model.config.model_type == "vit" else {}
        return TorchForm(
            model, lambda pixels: model(pixels, **any_grid).last_hidden_state, self._statistics
        )

    def _build(self) -> bytes:
        weights = self.weights()
        reader = require("safetensors.numpy", "networks")
        weights.need(CONFIG)
        try:
            stored = reader.load_file(weights.path)
            if self.recipe["family"] == "resnet":
                return build_resnet(weights.config, stored)
            return build_transformer(weights.config, stored, self.precision == "int8")
        except (KeyError, TypeError, require("safetensors", "networks").SafetensorError) as error:
            raise InputError(
                f"{weights.path} does not hold the whole float weights of a "
                f"{self.recipe['family']} ({error!r}). Download it again, or give an ONNX export."
            ) from error

    def encode(self, batch: Batch) -> Array:
        return np.stack([pooled(last) for last in self.run(batch.resized(self._resize()))])

    def _resize(self) -> Resize:
        """The whole photo is kept: the usual centre crop would cut away what a tag may name."""
        side = self.recipe["side"]
        if self.recipe["family"] == "onnx":
            # An exported graph may be fixed to a size that its input does not declare.
            return partial(squeezed, size=self._session.size or (side, side))
        return partial(in_proportion, side=side, unit=self.recipe["unit"])


def pooled(output: Array) -> Array:
    """One photo's output as a vector."""
    output = output.astype(np.float32)
    if output.ndim == 2:
        # A transformer gives tokens x channels.
        class_token, patch_tokens = output[0], output[1:]
        return np.concatenate([class_token, patch_tokens.mean(axis=0)])
    # Any other network has its channels first, and perhaps rows and columns to average over.
    return output.reshape(len(output), -1).mean(axis=1)


def family_of(weights: WeightsFile) -> str | None:
    """Which of our code runs the network: "onnx", "resnet", "transformer", or none of it."""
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
    return None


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
        "mean": settings.get("image_mean") or timm.get("mean", IMAGENET.mean),
        "std": settings.get("image_std") or timm.get("std", IMAGENET.std),
    }
