"""Loading a model with timm, transformers or OpenCLIP. Only safetensors files are read."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.features.networks.torch_runtime import TorchForm, loading
from rmsl_cli.features.networks.weight_files import OPEN_CLIP_WEIGHTS, WeightsFile
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

if TYPE_CHECKING:
    from PIL.Image import Image


class ImageTower(NamedTuple):
    """A network, with the preprocessing that was published for it."""

    form: TorchForm
    pixels: Callable[["Image"], Array]


class TextTower(NamedTuple):
    """`tokens` gives a text's tokens, cut to the length that is read. `rows` embeds texts."""

    tokens: Callable[[str], list[int]]
    rows: Callable[[Sequence[str]], Any]


def library_of(weights: WeightsFile) -> str:
    """The name of the library whose layout a model's files have."""
    if weights.path.name == OPEN_CLIP_WEIGHTS:
        return "open_clip"
    if "architecture" in weights.config:
        return "timm"
    if "model_type" in weights.config:
        return "transformers"
    raise InputError(
        f"{weights.source} has no config.json that names its architecture. Name a model of timm, "
        "transformers or OpenCLIP, or an ONNX export: NAME=model.onnx."
    )


def image_tower(weights: WeightsFile) -> ImageTower:
    """The part of a model that embeds photos."""
    library = library_of(weights)
    load = {"timm": _timm, "transformers": _transformers, "open_clip": _open_clip}[library]
    with loading(weights.source, library):
        return load(weights)


def text_tower(weights: WeightsFile) -> TextTower:
    """The part of a model that embeds texts."""
    library = library_of(weights)
    with loading(weights.source, library):
        return (_open_clip_text if library == "open_clip" else _transformers_text)(weights)


def has_text_tower(weights: WeightsFile) -> bool:
    """Whether a model embeds texts in the space of its photos."""
    library = library_of(weights)
    if library != "transformers" or "text_config" not in weights.config:
        return library == "open_clip"
    with loading(weights.source, library):
        model_class, _ = _transformers_class(weights.config)
    return hasattr(model_class, "get_text_features")


def stored_tensors(weights: WeightsFile) -> dict[str, Any]:
    """The tensors of a weights file by name."""
    return require("safetensors.torch", "torch").load_file(weights.path)


def timm_model(weights: WeightsFile) -> Any:
    """A model of timm, without its classifier."""
    # Given the tensors, timm looks for no file of weights, and so opens no pickle.
    given = {"state_dict": stored_tensors(weights), "source": None, "custom_load": False}
    return require("timm", "torch").create_model(
        f"local-dir:{weights.path.parent}",
        pretrained=True,
        pretrained_cfg_overlay=given,
        num_classes=0,
    )


def transformers_model(weights: WeightsFile, config: dict[str, Any] | None = None) -> Any:
    """A model of transformers, without any head for a task. `config` can select a part of it."""
    model_class, settings = _transformers_class(config or weights.config)
    with _quiet_transformers():
        model, report = model_class.from_pretrained(
            None,
            config=settings,
            state_dict=stored_tensors(weights),
            dtype="float32",
            output_loading_info=True,
        )
    # The library fills what a file lacks with random numbers. A classifier's file has no pooler.
    lacking = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))
    if lacking:
        raise InputError(f"{weights.path} lacks the weights of {lacking[0]}. Download it again.")
    if report["missing_keys"]:
        model.pooler = None
    return model


def _transformers_class(config: dict[str, Any]) -> tuple[Any, Any]:
    transformers = require("transformers", "torch")
    settings = transformers.CONFIG_MAPPING[config["model_type"]].from_dict(dict(config))
    return transformers.MODEL_MAPPING[type(settings)], settings


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """It would draw a progress bar, and list the weights of every head that is left out."""
    log = require("transformers", "torch").logging
    verbosity, had_bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity(logging.ERROR)
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        if had_bars:
            log.enable_progress_bar()


def _timm(weights: WeightsFile) -> ImageTower:
    model, data = timm_model(weights), require("timm.data", "torch")
    transform = data.create_transform(**data.resolve_model_data_config(model))
    return ImageTower(TorchForm(model, model), lambda image: transform(image).numpy())


def _transformers(weights: WeightsFile) -> ImageTower:
    processors = require("transformers", "torch").AutoImageProcessor
    with _quiet_transformers():
        processor = processors.from_pretrained(weights.path.parent, trust_remote_code=False)
    model = transformers_model(weights)

    def forward(pixels: Any) -> Any:
        output = getattr(model, "get_image_features", model)(pixel_values=pixels)
        pooled = output.get("pooler_output")
        return output.last_hidden_state if pooled is None else pooled.flatten(1)

    def pixels(image: "Image") -> Array:
        return processor(image, return_tensors="pt")["pixel_values"][0].numpy()

    return ImageTower(TorchForm(model, forward), pixels)


def _transformers_text(weights: WeightsFile) -> TextTower:
    tokenizers = require("transformers", "torch").AutoTokenizer
    tokenizer = tokenizers.from_pretrained(weights.home, trust_remote_code=False)
    model = transformers_model(weights)
    length = model.config.text_config.max_position_embeddings
    length = min(length, tokenizer.model_max_length)

    def tokenized(texts: Sequence[str]) -> Any:
        return tokenizer(
            list(texts),
            padding="max_length",
            max_length=length,
            truncation=True,
            return_tensors="pt",
        )

    return TextTower(
        lambda text: tokenized([text])["input_ids"][0].tolist(),
        lambda texts: model.get_text_features(**tokenized(texts)).pooler_output,
    )


def _open_clip_model(weights: WeightsFile) -> tuple[Any, Any]:
    open_clip = require("open_clip", "torch")
    model, transform = open_clip.create_model_from_pretrained(f"local-dir:{weights.path.parent}")
    return model.eval(), transform


def _open_clip(weights: WeightsFile) -> ImageTower:
    model, transform = _open_clip_model(weights)
    form = TorchForm(model.visual, model.encode_image)
    return ImageTower(form, lambda image: transform(image).numpy())


def _open_clip_text(weights: WeightsFile) -> TextTower:
    place = "local-dir" if weights.is_local else "hf-hub"
    tokenizer = require("open_clip", "torch").get_tokenizer(f"{place}:{weights.home}")
    model, _ = _open_clip_model(weights)
    return TextTower(
        lambda text: tokenizer([text])[0].tolist(),
        lambda texts: model.encode_text(tokenizer(list(texts))),
    )
