"""A tagger on disk: a NumPy archive of plain arrays with a JSON header, and no pickle."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.cache import read_arrays, write_arrays
from rmsl_cli.features.views import load_encoder, stored_recipe
from rmsl_cli.tagging.model import Calibration, Tagger

# Raise it when the layout changes, or the model that these arrays stand for.
FORMAT_VERSION = 1


def save_tagger(path: Path, tagger: Tagger) -> None:
    """Write a tagger. A network's weights are named and not included."""
    header = {
        "format_version": FORMAT_VERSION,
        "classes": tagger.classes,
        "calibration": asdict(tagger.calibration),
        "views": {name: stored_recipe(encoder) for name, encoder in tagger.encoders.items()},
    }
    arrays = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "labels": tagger.labels,
    }
    for number, encoder in enumerate(tagger.encoders.values()):
        arrays[f"examples/{number}"] = tagger.examples[number]
        arrays |= {f"encoders/{number}/{name}": array for name, array in encoder.arrays.items()}
    write_arrays(path, arrays)


def load_tagger(path: Path) -> Tagger:
    """Read what `save_tagger` wrote."""
    if not path.is_file():
        raise InputError(f"the model {path} is not there; --save-model writes one.")
    try:
        arrays = read_arrays(path)
        header = json.loads(arrays["header"].tobytes())
        if header["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {header['format_version']}, and this rmsl reads "
                f"version {FORMAT_VERSION}. Use the release that wrote it, or save it again."
            )
        encoders, examples = {}, []
        for number, (name, recipe) in enumerate(header["views"].items()):
            prefix = f"encoders/{number}/"
            own = {
                key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)
            }
            encoders[name] = load_encoder(recipe, own, f"{path}: view {name}")
            examples.append(arrays[f"examples/{number}"])
        calibration = Calibration(**header["calibration"])
        return Tagger(encoders, examples, arrays["labels"], header["classes"], calibration)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not a whole model saved by rmsl-tag ({error}). "
            "Save it again with --save-model."
        ) from error
