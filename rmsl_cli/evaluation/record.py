"""What is known about one cell once it has run."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Record:
    """The outcome of one cell: one method, with one set of parameters, on one split.

    `Results.records` is a list of these, and each is a row of `results.csv`.

    Attributes
    ----------
    dataset : str
        The dataset's name.
    method : str
        The method's name, as `method=` takes it.
    views : tuple of str
        The views that the method was given. It is empty for scores that were made elsewhere.
    labeled_per_class : int or str
        The number of labelled images per class, or "all". With `labeled_fraction`, it is that
        percentage.
    seed : int
        The seed of the split.
    status : {"ok", "skipped", "failed"}
        Unless it is "ok", `reason` says why and `measures` is empty.
    params : dict
        The method's parameters.
    setting : dict
        The rest of the protocol, such as `n_train`, `split`, `scaling` and `label_noise`.
    tune : {"none", "validation", "test"}
        The images on which the parameters were tuned, if any.
    role : {"result", "search"}
        "search" marks a candidate that tuning tried.
    reason : str
        Why the cell was skipped or failed.
    measures : dict of str to float
        The measures by name. Those that tables show in percent are fractions here.
    chance : dict of str to float
        What random scores get on this test set, for the measures where that is known.
    class_ap : dict of str to float or None
        Each class's average precision. It is None for a class without a positive test image.
    objective : list of float
        The objective at each iteration, if the method reports one.
    counts : dict of str to int
        The numbers of `train`, `labeled` and `test` images, of `classes`, and of
        `classes_left_out` of MAP.
    fit_seconds : float or None
        The time of training. For a command, it is the time of the whole program.
    score_seconds : float or None
        The time of scoring the test images.
    warnings : list of str
        The warnings that the cell gave.
    provenance : dict
        Where and how it ran, such as the machine and the versions of the libraries.
    key : str
        The record's key in the store.
    problem : str
        A hash that is equal for records that were judged on the same images and classes. It is
        empty if unknown.
    tuning : dict
        Where the parameters came from. It is empty if unknown. Its `source` is "default" for the
        method's config or your own values, and "no_grid" for the same when tuning had nothing to
        search. It is "dataset" for the dataset's config, and `note` then says how those values
        were found. It is "search" for tuning, which also gives `per` (cell, count or dataset),
        `candidates`, `budget`, `measure`, `race`, and `on`, the images that judged the candidates.
        For a saved choice, `changed` says what has changed since its search: data, code or unknown.
    dataset_note : str
        What every caption must say of the data, such as how large a part of its dataset it is.
    scalings : dict of str to str
        The scaling that was applied to each view, which `scaling=auto` chooses.
    files : dict of str to str
        With `save=`, the cell's `split_file`, `scores_file` and `model_file`, relative to the
        output folder.
    filled : list of str
        What was filled in because the method could not leave it out: absent views, unknown
        labels or both.
    learned : dict of str to float
        What the method chose by itself, such as each view's weight.
    jackknife : dict of str to list of float
        Each measure's value with each group of test images left out, for the significance tests.
    fair_sample : bool
        False for a part of an official dataset that was not drawn at random from all of it.
    label : str
        The method's name in tables. It is empty if unknown.
    tuning_seconds : float or None
        The time that the search which chose the parameters would take on its own. It is 0 if there
        was no search, and None if unknown.
    """

    dataset: str
    method: str
    views: tuple[str, ...]
    labeled_per_class: int | str
    seed: int
    status: str
    params: dict[str, Any] = field(default_factory=dict)
    setting: dict[str, Any] = field(default_factory=dict)
    tune: str = "none"
    role: str = "result"
    reason: str = ""
    measures: dict[str, float] = field(default_factory=dict)
    chance: dict[str, float] = field(default_factory=dict)
    class_ap: dict[str, float | None] = field(default_factory=dict)
    objective: list[float] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    fit_seconds: float | None = None
    score_seconds: float | None = None
    warnings: list[str] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    key: str = ""
    problem: str = ""
    tuning: dict[str, Any] = field(default_factory=dict)
    dataset_note: str = ""
    scalings: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    filled: list[str] = field(default_factory=list)
    learned: dict[str, float] = field(default_factory=dict)
    jackknife: dict[str, list[float]] = field(default_factory=dict)
    fair_sample: bool = True
    label: str = ""
    tuning_seconds: float | None = None

    @property
    def run_seconds(self) -> float | None:
        """The time of training and scoring together; None if unknown."""
        if self.fit_seconds is None:
            return None
        return self.fit_seconds + (self.score_seconds or 0)

    @property
    def total_seconds(self) -> float | None:
        """The time of tuning, training and scoring together; None if a part is unknown."""
        if self.tuning_seconds is None or self.run_seconds is None:
            return None
        return self.tuning_seconds + self.run_seconds
