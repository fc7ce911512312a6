"""Class vectors: the classes' names, embedded by the views that can read text."""

from collections.abc import Mapping, Sequence

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.features.networks.name_reader import NameReader
from rmsl_cli.methods.loop.reference_words import WORDS, packaged_vectors
from rmsl_cli.utils.arrays import Array


def reads_names(encoders: Mapping[str, Encoder | None]) -> bool:
    """Whether any of these views can embed a name."""
    return any(isinstance(encoder, NameReader) for encoder in encoders.values())


def checked_descriptions(
    given: Mapping[str, str], classes: Sequence[str], encoders: Mapping[str, Encoder | None]
) -> dict[str, str]:
    """The descriptions under the classes' own spelling; one that would go unused is an error."""
    if given and not reads_names(encoders):
        raise InputError("descriptions need a view that reads them. Add siglip to --views.")
    spelling = {name.casefold(): name for name in classes}
    for name in given:
        if name.casefold() not in spelling:
            problem = unknown_name("class", name, classes)
            raise InputError(f"a description is given for an {problem}")
    return {spelling[name.casefold()]: text for name, text in given.items()}


def embed_classes(
    encoders: Mapping[str, Encoder | None],
    classes: Sequence[str],
    descriptions: Mapping[str, str],
    workspace: Workspace,
) -> dict[str, Array]:
    """The class vectors, classes x columns, of each view that reads names."""
    texts = [descriptions.get(name, name) for name in classes]
    return {
        view: encoder.embed(texts, workspace)
        for view, encoder in encoders.items()
        if isinstance(encoder, NameReader)
    }


def embed_references(encoder: Encoder, workspace: Workspace) -> Array | None:
    """The reference words' vectors, or None for a view that reads no names."""
    if not isinstance(encoder, NameReader):
        return None
    packaged = packaged_vectors().get(encoder.recipe["sha256"])
    return encoder.embed(WORDS, workspace) if packaged is None else packaged
