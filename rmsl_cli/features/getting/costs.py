"""What the built-in views cost in time, disk and downloads."""

from collections.abc import Sequence
from typing import NamedTuple

from rmsl_cli.features.networks import vgg
from rmsl_cli.features.views import NAMED_NETWORKS


class PhotoPass(NamedTuple):
    """One pass over the photos, in seconds of one core as docs/results.md gives them."""

    seconds_per_photo: float
    fitting_seconds: float = 0
    weights: str = ""
    weights_bytes: float = 0


class _ViewCost(NamedTuple):
    n_columns: int
    work: PhotoPass


def _network(name: str, seconds_per_photo: float, weights_bytes: float) -> PhotoPass:
    return PhotoPass(seconds_per_photo, weights=NAMED_NETWORKS[name], weights_bytes=weights_bytes)


_SIFT = PhotoPass(0.06, fitting_seconds=500)
_VGG = PhotoPass(0.2, weights=vgg.DEFAULT_SOURCE, weights_bytes=553e6)
# Views with the same work share one pass over the photos.
_VIEWS = {
    "llc": _ViewCost(4096, _SIFT),
    "fk": _ViewCost(4096, _SIFT),
    "bow": _ViewCost(1000, _SIFT),
    "vgg16_fc6": _ViewCost(4096, _VGG),
    "vgg16_fc7": _ViewCost(4096, _VGG),
    "resnet50": _ViewCost(2048, _network("resnet50", 0.12, weights_bytes=102e6)),
    "dinov2": _ViewCost(768, _network("dinov2", 0.18, weights_bytes=88e6)),
    "siglip": _ViewCost(768, _network("siglip", 0.5, weights_bytes=813e6)),
    "siglip2": _ViewCost(768, _network("siglip2", 0.5, weights_bytes=1.5e9)),
    "clip": _ViewCost(512, _network("clip", 0.5, weights_bytes=599e6)),
}
_BYTES_PER_VALUE = 4
_REGIONS_BYTES = 75e3
_FISHER_PROJECTION_BYTES = 210e6


def passes_for(views: Sequence[str]) -> list[PhotoPass]:
    """The passes over the photos that these views need, as far as they are known."""
    return list(dict.fromkeys(view.work for view in _known(views).values()))


def core_seconds(views: Sequence[str], n_photos: int) -> float:
    """The time of those passes on one core."""
    return sum(
        n_photos * each.seconds_per_photo + each.fitting_seconds for each in passes_for(views)
    )


def view_bytes(views: Sequence[str], n_photos: int, regions: bool = False) -> float:
    """The size of the known views, their encoders and any regions in a dataset file."""
    known = _known(views)
    n_columns = sum(view.n_columns for view in known.values())
    encoders = _FISHER_PROJECTION_BYTES if "fk" in known else 0
    n_with_regions = regions * sum(name.startswith("siglip") for name in known)
    return (_BYTES_PER_VALUE * n_columns + _REGIONS_BYTES * n_with_regions) * n_photos + encoders


def of_unknown_cost(views: Sequence[str]) -> list[str]:
    """The views that none of these estimates includes."""
    return [view for view in views if view.lower() not in _VIEWS]


def _known(views: Sequence[str]) -> dict[str, _ViewCost]:
    names = [view.lower() for view in views]
    return {name: view for name, view in _VIEWS.items() if name in names}
