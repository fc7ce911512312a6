"""Views by name: choosing their encoders, fitting them, and storing them.

`plan_views` turns names such as "LLC" or "siglip" into a plan, and `encode_views` carries it out.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.file_format import check_view_names
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.features.collection import Collection, Workspace, announce
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.features.networks import alexnet, vgg
from rmsl_cli.features.networks.alexnet import DEFAULT_SOURCE, AlexNetLayer
from rmsl_cli.features.networks.devices import usable_device
from rmsl_cli.features.networks.library_network import LibraryNameReader, LibraryNetwork
from rmsl_cli.features.networks.network import Network
from rmsl_cli.features.networks.precision import why_no_gain
from rmsl_cli.features.networks.pretrained import Pretrained, family_of
from rmsl_cli.features.networks.siglip import Regions, Siglip, is_plain_siglip
from rmsl_cli.features.networks.weight_files import CONFIG, find_weights
from rmsl_cli.features.photo_cache import VERSION
from rmsl_cli.features.sift import descriptors as sift
from rmsl_cli.features.sift.handcrafted import WIDTHS, SiftEncoder, SiftTrainer
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

NAMED_NETWORKS = {
    "resnet50": "microsoft/resnet-50",
    "dinov2": "facebook/dinov2-small",
    "siglip": "google/siglip-base-patch16-224",
    "siglip2": "google/siglip2-base-patch16-224",
    "clip": "timm/vit_base_patch16_clip_224.openai",
}
# Each built-in view's own spelling, by its name in lower case.
BUILT_IN = {name.lower(): name for name in (*WIDTHS, *alexnet.LAYERS, *vgg.LAYERS, *NAMED_NETWORKS)}
# The networks' classes, by the kind in their recipes.
_NETWORKS = {
    "network": Pretrained,
    "alexnet": AlexNetLayer,
    "siglip": Siglip,
    "vgg": vgg.VggLayer,
    "torch": LibraryNetwork,
    "torch-text": LibraryNameReader,
}

# Each view's encoder by the view's name, or None where it is still to be fitted.
ViewEncoders = dict[str, Encoder | None]


@dataclass(frozen=True)
class Options:
    """How views are made from photos.

    Parameters
    ----------
    workspace : Workspace, default=Workspace()
        The threads, the cache and the device to use.
    skip_broken : bool, default=False
        Whether to leave out missing and unreadable photos. Otherwise they are an error.
    alexnet : str, default="onnxmodelzoo/bvlcalexnet-12/bvlcalexnet-12.onnx"
        The ONNX file of Caffe's AlexNet, on disk or on the Hugging Face hub, for FC6 and FC7.
    sift_step : int, default=8
        The distance between SIFT patches, in pixels.
    sift_side : int, default=320
        The longest side to which a photo is shrunk for SIFT, in pixels.
    like : Path, default=None
        A dataset file whose stored encoders are used, so that new photos are encoded like its own.
    descriptions : mapping of str to str, default={}
        By a class's name, the text that is embedded in place of that name.
    fast : bool, default=False
        Whether to run networks in 8-bit integers or in bfloat16, where that is faster.
    fit_on : Collection, default=None
        The photos on which LLC, FK and BoW are fitted. By default these are the dataset's training
        photos.
    regions : bool, default=False
        Whether SigLIP's views also give a vector for each region of a photo.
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
    regions: bool = False


def split_views(text: str) -> list[str]:
    """The views in a list such as LLC,FK or LLC+FK."""
    return [item.strip() for item in re.split("[,+]", text) if item.strip()]


def plan_views(requests: Sequence[str], options: Options) -> ViewEncoders:
    """Choose the encoders of some views. Weights are downloaded now, before any long work.

    Parameters
    ----------
    requests : sequence of str
        Each is a built-in view such as "LLC" or "siglip", a model on the Hugging Face hub as
        "owner/model", a file or folder of weights, or "NAME=SOURCE" to name the view yourself.
        With `options.like`, they are names of that file's views, and none means all.
    options : Options
        How the views are made.

    Returns
    -------
    dict of str to Encoder or None
        Each view's encoder. It is None for LLC, FK and BoW, which `encode_views` still has to fit.

    Examples
    --------
    >>> from rmsl_cli.features.views import Options, plan_views
    >>> plan_views(["llc", "fk"], Options())
    {'LLC': None, 'FK': None}
    """
    if options.like is not None:
        if options.fast:
            raise InputError(
                f"--fast cannot go with --like: {options.like} says in which precision each view "
                "is made. Leave out --fast."
            )
        return _with_wanted_regions(_stored_plan(options.like, requests), options)
    if not requests:
        raise InputError(f"no view was named. Give --views, from: {', '.join(BUILT_IN.values())}.")
    check_requests(requests)
    plan: ViewEncoders = {}
    for name, source in map(_name_and_source, requests):
        if name in WIDTHS:
            plan[name] = None
        elif name in alexnet.LAYERS:
            plan[name] = AlexNetLayer.find(name, source or options.alexnet)
        elif name in vgg.LAYERS:
            plan[name] = vgg.VggLayer.find(name, source or vgg.DEFAULT_SOURCE)
        else:
            plan[name] = _network(source or NAMED_NETWORKS[name])
    plan = _with_wanted_regions(plan, options)
    return _made_fast(plan, options.workspace) if options.fast else plan


def needs_fitting(plan: ViewEncoders) -> bool:
    """Whether any of the plan's encoders is still to be fitted."""
    return any(encoder is None for encoder in plan.values())


def check_requests(requests: Sequence[str]) -> None:
    """Refuse unknown or repeated views, and those whose extra is missing. Nothing is downloaded."""
    names = [name for name, _ in map(_name_and_source, requests)]
    if not names:
        return
    check_view_names(names, "--views")
    if any(name not in WIDTHS for name in names):
        require("onnxruntime", "networks")
    if any(name == "clip" and not source for name, source in map(_name_and_source, requests)):
        require("open_clip", "torch")
    require("PIL.Image", "photos")


def _with_wanted_regions(plan: ViewEncoders, options: Options) -> ViewEncoders:
    if not options.regions:
        return plan
    if not any(isinstance(encoder, Siglip) for encoder in plan.values()):
        raise InputError("--regions needs a view that has regions. Add siglip to --views.")
    return with_regions(plan)


def with_regions(plan: ViewEncoders) -> ViewEncoders:
    """The plan with regions for each view that can have them."""
    able = {name: each for name, each in plan.items() if isinstance(each, Siglip)}
    return plan | {name: each.with_regions() for name, each in able.items() if not each.regions}


def regions_of(encoders: Mapping[str, Encoder | None]) -> dict[str, Regions]:
    """The encoders of the region vectors, by the name of their view."""
    able = {name: each for name, each in encoders.items() if isinstance(each, Siglip)}
    return {name: each.regions for name, each in able.items() if each.regions}


def one_pass(encoders: dict[str, Encoder]) -> dict[str, Encoder]:
    """The encoders with those of their regions, which must be encoded together."""
    return encoders | {f"regions of {name}": each for name, each in regions_of(encoders).items()}


def _made_fast(plan: ViewEncoders, workspace: Workspace) -> ViewEncoders:
    """The plan with each network in its fastest precision. The user is told of the other views."""
    device = usable_device(workspace.device)
    faster: ViewEncoders = {}
    left_by_cause: dict[str, list[str]] = {}
    for name, encoder in plan.items():
        cause: str | None = "there is no faster form"
        if isinstance(encoder, Network) and encoder.has_torch_form:
            precision = "int8" if encoder.has_int8_form and device == "cpu" else "bfloat16"
            cause = why_no_gain(precision, device, workspace.folder)
            if cause is None:
                faster[name] = encoder.in_precision(precision)
        if cause:
            left_by_cause.setdefault(cause, []).append(name)
    for cause, names in left_by_cause.items():
        announce(f"--fast: using full precision for {', '.join(names)}, since {cause}")
    return plan | faster


def _network(source: str) -> Encoder:
    weights = find_weights(source)
    weights.need(CONFIG)
    if is_plain_siglip(weights) and not weights.is_onnx:
        return Siglip.of(weights)
    return Pretrained.of(weights) if family_of(weights) else LibraryNetwork.of(weights)


def _name_and_source(request: str) -> tuple[str, str]:
    """A requested view's name, and where its weights are. A built-in view's source is empty."""
    name, _, source = request.partition("=")
    if not source and name.lower() not in BUILT_IN:
        if not _looks_like_weights(name):
            raise InputError(
                f"{unknown_name('view', name, BUILT_IN.values())} "
                "For another network, give owner/model from the hub, or NAME=PATH."
            )
        source = name
        name = re.sub(r"(?i)\.(onnx|safetensors)$", "", PurePath(source).name)
    name = BUILT_IN.get(name.lower(), name)
    if source and name in WIDTHS:
        raise InputError(f"{name} is the name of a SIFT view. Give {source} another: NAME={source}")
    return name, source


def _looks_like_weights(text: str) -> bool:
    path = Path(text)
    return len(path.parts) > 1 or path.exists() or path.suffix.lower() == ".onnx"


def _stored_plan(path: Path, requests: Sequence[str]) -> ViewEncoders:
    with open_dataset(path) as dataset:
        names = [dataset.view_name(request) for request in requests] or list(dataset.views)
        return {
            name: load_encoder(dataset.recipe(name), dataset.encoder(name), f"{path}: view {name}")
            for name in names
        }


def encode_views(
    plan: ViewEncoders, photos: Collection, training: Array, options: Options
) -> dict[str, Encoder]:
    """Fit the encoders that a plan lacks, and encode all photos into the cache.

    Parameters
    ----------
    plan : dict of str to Encoder or None
        The result of `plan_views`.
    photos : Collection
        The photos to encode.
    training : ndarray of bool of shape (n_photos,)
        The photos to fit on, unless `options.fit_on` gives others.
    options : Options
        How the views are made.

    Returns
    -------
    dict of str to Encoder
        Each view's encoder. `photos.blocks(encoder)` then gives the view's rows.
    """
    fit_on = options.fit_on or photos.subset(training.nonzero()[0])
    if needs_fitting(plan) and not fit_on:
        raise InputError(
            "no photo is in the training split, and LLC, FK and BoW are fitted on those. "
            "To use the encoders of another file, give --like FILE.h5."
        )
    # The networks come first, since bad weights should be found before the long fitting.
    photos.encode(one_pass({name: encoder for name, encoder in plan.items() if encoder}))
    trainer = SiftTrainer(fit_on, options.sift_step, options.sift_side)
    with threadpool_limits(min(options.workspace.threads, cpu_count())):
        encoders = {name: encoder or trainer.encoder(name) for name, encoder in plan.items()}
    photos.encode({name: encoders[name] for name, encoder in plan.items() if encoder is None})
    return encoders


def stored_recipe(encoder: Encoder) -> dict[str, Any]:
    """The recipe as a file keeps it."""
    return encoder.recipe | {"encoder_version": VERSION}


def load_encoder(stored: Mapping[str, Any], arrays: dict[str, Array], where: str) -> Encoder:
    """The encoder behind a `stored_recipe` and its arrays. Errors begin with `where`."""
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
