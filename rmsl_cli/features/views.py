"""Views by name, and their encoders as a file stores them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.file_format import check_view_names
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.extras import require
from rmsl_cli.features import sift
from rmsl_cli.features.collection import Collection, Workspace, announce
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.features.handcrafted import WIDTHS, SiftEncoder, SiftTrainer
from rmsl_cli.features.networks import vgg
from rmsl_cli.features.networks.alexnet import DEFAULT_SOURCE, LAYERS, AlexNetLayer
from rmsl_cli.features.networks.precision import why_no_gain
from rmsl_cli.features.networks.pretrained import Network, Pretrained
from rmsl_cli.features.networks.siglip import Siglip
from rmsl_cli.features.networks.weight_files import find_weights
from rmsl_cli.features.photo_cache import VERSION

NAMED_NETWORKS = {
    "resnet50": "microsoft/resnet-50",
    "dinov2": "facebook/dinov2-small",
    "siglip": "google/siglip-base-patch16-224",
    "siglip2": "google/siglip2-base-patch16-224",
}
BUILT_IN = {name.lower(): name for name in (*WIDTHS, *LAYERS, *vgg.LAYERS, *NAMED_NETWORKS)}
_NETWORKS = {"network": Pretrained, "alexnet": AlexNetLayer, "siglip": Siglip, "vgg": vgg.VggLayer}

# A view's encoder, or None where it is still to be fitted.
Plan = dict[str, Encoder | None]


@dataclass(frozen=True)
class Options:
    """How views are made. `like` is a dataset file whose stored encoders are used again.

    `descriptions` has, by a class's name, the text that is embedded in that name's place.
    `fast` asks for networks in low precision. `fit_on` has the photos on which LLC, FK and BoW are
    fitted, if those are not the dataset's own training photos.
    """

    workspace: Workspace = field(default_factory=Workspace)
    skip_broken: bool = False
    alexnet: str = DEFAULT_SOURCE
    sift_step: int = sift.DEFAULT_STEP
    sift_side: int = sift.DEFAULT_SIDE
    like: Path | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict)
    fast: bool = False
    fit_on: Collection | None = None


def split_views(text: str) -> list[str]:
    """The views in a list such as LLC,FK or LLC+FK."""
    return [item.strip() for item in re.split("[,+]", text) if item.strip()]


def plan_views(requests: Sequence[str], options: Options) -> Plan:
    """Check the names and fetch the weights, before any long work."""
    if options.like is not None:
        if options.fast:
            raise InputError(
                f"--fast cannot go with --like: {options.like} says in which precision each view "
                "is made. Leave out --fast."
            )
        return _stored_plan(options.like, requests)
    if not requests:
        raise InputError(f"no view was named. Give --views, from: {', '.join(BUILT_IN.values())}.")
    check_requests(requests)
    plan: Plan = {}
    for name, source in map(_name_and_source, requests):
        if name in WIDTHS:
            plan[name] = None
        elif name in LAYERS:
            plan[name] = AlexNetLayer.find(name, source or options.alexnet)
        elif name in vgg.LAYERS:
            plan[name] = vgg.VggLayer.find(name, source or vgg.DEFAULT_SOURCE)
        else:
            plan[name] = _network(source or NAMED_NETWORKS[name])
    return _made_fast(plan, options.workspace) if options.fast else plan


def check_requests(requests: Sequence[str]) -> None:
    """Refuse unknown or repeated views, and those whose extra is missing. Nothing is downloaded."""
    names = [name for name, _ in map(_name_and_source, requests)]
    if not names:
        return
    check_view_names(names, "--views")
    if set(names) - set(WIDTHS):
        require("onnxruntime", "networks")
    require("PIL.Image", "photos")


def _made_fast(plan: Plan, workspace: Workspace) -> Plan:
    """The plan with each network in 8 bits where that is faster. The others are named."""
    networks = {
        name: encoder.in_int8()
        for name, encoder in plan.items()
        if isinstance(encoder, Network) and encoder.has_int8_form
    }
    if others := [name for name in plan if name not in networks]:
        announce(f"--fast: using full precision for {', '.join(others)}, where 8 bits gain nothing")
    if networks and (cause := why_no_gain(workspace.folder)):
        announce(f"--fast: {cause}; using full precision")
        return plan
    return plan | networks


def _network(source: str) -> Encoder:
    weights = find_weights(source)
    if weights.config.get("model_type") == "siglip" and not weights.is_onnx:
        return Siglip.of(weights)
    return Pretrained.of(weights)


def _name_and_source(request: str) -> tuple[str, str]:
    name, _, source = request.partition("=")
    if not source and name.lower() not in BUILT_IN:
        path = PurePath(name)
        if len(path.parts) < 2 and not Path(name).exists() and path.suffix.lower() != ".onnx":
            raise InputError(
                f"{unknown_name('view', name, BUILT_IN.values())} "
                "For another network, give owner/model from the hub, or NAME=PATH."
            )
        name, source = re.sub(r"(?i)\.(onnx|safetensors)$", "", path.name), name
    name = BUILT_IN.get(name.lower(), name)
    if source and name in WIDTHS:
        raise InputError(f"{name} is the name of a SIFT view. Give {source} another: NAME={source}")
    return name, source


def _stored_plan(path: Path, requests: Sequence[str]) -> Plan:
    with open_dataset(path) as dataset:
        names = [dataset.view_name(request) for request in requests] or list(dataset.views)
        return {
            name: load_encoder(dataset.recipe(name), dataset.encoder(name), f"{path}: view {name}")
            for name in names
        }


def encode_views(
    plan: Plan, photos: Collection, training: Array, options: Options
) -> dict[str, Encoder]:
    """Fit what needs fitting on the photos in the mask `training`, then encode all photos."""
    fit_on = options.fit_on or photos.subset(training.nonzero()[0])
    if None in plan.values() and not fit_on:
        raise InputError(
            "no photo is in the training split, and LLC, FK and BoW are fitted on those. "
            "To use the encoders of another file, give --like FILE.h5."
        )
    # The networks come first, since bad weights should be found before the long fitting.
    photos.encode({name: encoder for name, encoder in plan.items() if encoder})
    trainer = SiftTrainer(fit_on, options.sift_step, options.sift_side)
    with threadpool_limits(min(options.workspace.threads, cpu_count())):
        encoders = {name: encoder or trainer.encoder(name) for name, encoder in plan.items()}
    photos.encode(encoders)
    return encoders


def stored_recipe(encoder: Encoder) -> dict[str, Any]:
    """The recipe as a file keeps it."""
    return encoder.recipe | {"encoder_version": VERSION}


def load_encoder(stored: Mapping[str, Any], arrays: dict[str, Array], where: str) -> Encoder:
    """The encoder behind a `stored_recipe` and its arrays."""
    recipe = dict(stored)
    version = recipe.pop("encoder_version", None)
    if version is None:
        raise InputError(f"{where} was not made from photos by rmsl, so it has no encoder.")
    if version != VERSION:
        raise InputError(
            f"{where} has encoder version {version}, and this rmsl has version {VERSION}. "
            "Use the release that wrote it, or make it again."
        )
    if recipe.get("kind") in _NETWORKS:
        return _NETWORKS[recipe["kind"]](recipe)
    encoder = SiftEncoder.of(recipe, arrays)
    if recipe.get("kind") not in WIDTHS or encoder.recipe != recipe:
        raise InputError(f"{where}: its stored encoder is damaged. Make the view again.")
    return encoder
