"""The vectors of the classes' names, which may come with the embeddings of images."""

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.arrays.guessing.selection import Parts, Selection
from rmsl_cli.importing.arrays.plans.plan import Reference
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.utils.text import listing


def take_class_vectors(chosen: Selection, names: list[str] | None) -> list[Variable]:
    """The matrices that have a row for each class and are as wide as a view. They are no views."""
    asked = chosen.options.class_vectors
    labels = next(iter(chosen.labels.values())).variable
    views = [entry for entry in chosen.entries if entry.role == "view"]
    if len(views) < 2 and asked is None:
        return []
    n_classes = chosen.count_classes(names)
    shapes = [entry.variable.shape for entry in views]
    widths = {width for n_rows, width in shapes if n_rows > n_classes}
    # A matrix as wide as there are images is a view whose columns are the images.
    widths.discard(max(labels.shape))
    fitting_shapes = {(n_classes, width) for width in widths}
    entries = [
        entry for entry in views if entry.variable.shape in fitting_shapes and entry.part is None
    ]
    if asked is not None:
        chosen.take(entries)
        _, _, name = asked.rpartition("=")
        entries = chosen.called(name)[:1]
    if entries and names is None and (labels.texts is not None or labels.columns is not None):
        raise InputError(
            f"{entries[0].variable} has a vector for each class, but nothing gives their order. "
            "List the classes in that order with --classes."
        )
    chosen.take(entries)
    return [entry.variable for entry in entries]


def class_vectors_by_view(
    vectors: list[Variable], views: dict[str, Parts], asked: str | None
) -> dict[str, Reference]:
    """For some views, the first of these variables that is as wide."""
    by_view: dict[str, Reference] = {}
    named_view, _, _ = (asked or "").lower().rpartition("=")
    for variable in vectors:
        fitting = [
            name
            for name, parts in views.items()
            if all(variable.shape[1] in entry.variable.shape for entry in parts.values())
            and named_view in ("", name.lower())
        ]
        if not fitting and asked is None:
            warn(f"{variable} has a vector for each class, but its view is not imported.")
        elif len(fitting) != 1:
            raise InputError(
                f"the class vectors {variable} must be as wide as one view, and fit "
                f"{listing(fitting) or 'none'}. Say which with --class-vectors VIEW=NAME."
            )
        elif fitting[0] in by_view:
            warn(f"{variable} is not used, but could be the class vectors; see --class-vectors.")
        else:
            by_view[fitting[0]] = Reference.to(variable)
    return by_view
