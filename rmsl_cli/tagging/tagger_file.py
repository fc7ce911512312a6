"""A tagger on disk: a saved model that also holds its encoders."""

from dataclasses import replace
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.features.views import load_encoder, stored_recipe
from rmsl_cli.model import load_model
from rmsl_cli.tagging.tagger import Tagger


def save_tagger(path: Path, tagger: Tagger) -> None:
    """Write a tagger. A network's weights are named and not included."""
    encoders = {name: (stored_recipe(each), each.arrays) for name, each in tagger.encoders.items()}
    replace(tagger.model, encoders=encoders).save(path)


def load_tagger(path: Path) -> Tagger:
    """Read what `save_tagger` wrote."""
    model = load_model(path)
    if not model.encoders:
        raise InputError(
            f"{path} was saved by a run, so it scores features and cannot read photos. "
            "Use rmsl_cli.load_model for it, or save a tagger with rmsl-tag --save-model."
        )
    encoders = {
        name: load_encoder(recipe, arrays, f"{path}: view {name}")
        for name, (recipe, arrays) in model.encoders.items()
    }
    return Tagger(model, encoders)
