"""Whether a view comes from a network or was designed by hand."""

from collections.abc import Mapping
from typing import Any

_INRIA = ["DenseHue", "DenseSift", "HarrisHue", "HarrisSift", "Gist", "Hsv", "Lab", "Rgb"]
_NETWORK_ENCODERS = ["network", "alexnet", "vgg", "siglip", "torch", "torch-text"]
_NETWORK_VIEWS = ["FC6", "FC7", "vgg16_fc6", "vgg16_fc7", "resnet50", "dinov2"]
_HAND_CRAFTED = ["LLC", "FK", "BoW", "Gradients", "CH", "CORR", "EDH", "WT", "CM55"]
_NAMES = {
    "network": _NETWORK_ENCODERS + _NETWORK_VIEWS,
    "hand-crafted": _HAND_CRAFTED + _INRIA + [f"{name}V3H1" for name in _INRIA],
}
_KIND_OF = {name.lower(): kind for kind, names in _NAMES.items() for name in names}


def view_kind(name: str, recipe: Mapping[str, Any]) -> str:
    """The kind of the encoder that made a view, or else of its well-known name; or empty."""
    return _KIND_OF.get(str(recipe.get("kind")).lower()) or _KIND_OF.get(name.lower(), "")
