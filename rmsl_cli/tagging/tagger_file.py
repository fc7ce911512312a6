"""A tagger on disk: a saved model that also holds its encoders."""

from dataclasses import replace
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.features.views import load_encoder, stored_recipe
from rmsl_cli.methods.model import load_model, write_model
from rmsl_cli.tagging.tagger import Tagger


def save_tagger(path: Path, tagger: Tagger) -> None:
    """Write a tagger to a file.

    The file names a network's weights, and does not include them.

    Parameters
    ----------
    path : Path
        The file to write.
    tagger : Tagger
        The tagger.
    """
    encoders = {name: (stored_recipe(each), each.arrays) for name, each in tagger.encoders.items()}
    write_model(path, replace(tagger.model, encoders=encoders))


def load_tagger(path: Path) -> Tagger:
    """Read a tagger that `rmsl-tag --save-model` or `save_tagger` wrote.

    Parameters
    ----------
    path : Path
        The file to read.

    Returns
    -------
    Tagger
        The model with its encoders.

    Raises
    ------
    InputError
        If the file is damaged, or holds a model that has no encoders.
    """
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
