"""From the settings at one place to the protocol of each of its seeds."""

from rmsl_cli.config.settings import COUNT_OR_ALL, CellSettings
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.protocol import Protocol


def protocol_of(settings: CellSettings, seed: int, own_top_classes: int | None) -> Protocol:
    """The protocol of one seed. Keys that have no effect are left at their defaults."""
    split = settings.split
    seeds = settings.seeds
    shares = settings.labeled_fraction
    if split == "kfold" and (len(seeds) < 2 or seeds != list(range(len(seeds)))):
        raise InputError(
            f"split=kfold makes one fold for each seed, and here the seeds are {seeds}. "
            "Set seeds= to the number of folds, 2 or more."
        )
    for key in (settings.amount_key, "label_noise", "missing_views", "missing_labels"):
        values = settings.value_of(key)
        if len(values) > 1:
            raise InputError(f"this table or figure takes one value of {key}, not {values}.")
    top_classes = COUNT_OR_ALL.check(
        "top_classes", settings.top_classes or own_top_classes or "all"
    )
    noise = settings.label_noise[0]
    default = Protocol()
    return Protocol(
        seed=seed,
        labeled_per_class="all" if shares else settings.labeled_per_class[0],
        n_train=settings.n_train,
        top_classes=None if top_classes == "all" else top_classes,
        split=split,
        test_fraction=settings.test_fraction if split == "random" else default.test_fraction,
        label_noise=noise,
        noise_kind=settings.noise_kind if noise else default.noise_kind,
        scored_on=settings.scored_on,
        n_folds=len(seeds) if split == "kfold" else 0,
        validation_fraction=settings.validation_fraction,
        labeled_fraction=shares[0] if shares else 0.0,
        missing_views=settings.missing_views[0],
        missing_labels=settings.missing_labels[0],
        single_positive=settings.single_positive,
    )
