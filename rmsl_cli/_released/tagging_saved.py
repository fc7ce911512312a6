"""`rmsl_cli.tagging.saved` of release f73527c, whose taggers have a `calibration`."""

from pathlib import Path

from rmsl_cli._released import tagging_model
from rmsl_cli.tagging import tagger_file
from rmsl_cli.tagging.tagger import Tagger


def save_tagger(path: Path, tagger: Tagger) -> None:
    """Write a tagger of either kind."""
    if isinstance(tagger, tagging_model.Tagger):
        tagger = tagger.as_current()
    tagger_file.save_tagger(path, tagger)


def load_tagger(path: Path) -> Tagger:
    """Read a tagger. One that was saved with a calibration has it as an attribute."""
    tagger = tagger_file.load_tagger(path)
    if "calibration" not in tagger.model.about:
        return tagger
    calibration = tagging_model.Calibration(**tagger.model.about["calibration"])
    return tagging_model.Tagger(tagger.model, tagger.encoders, calibration)
