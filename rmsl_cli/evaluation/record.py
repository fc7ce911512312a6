"""What is known about one cell once it has run."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Record:
    """One method with one set of parameters, on one split.

    `status` is ok, skipped or failed; unless it is ok, `reason` says why and `measures` is empty.
    `tune` says how the parameters were chosen: none, validation or test. `role` is result, or
    search for a candidate that tuning tried.
    """

    dataset: str
    method: str
    views: tuple[str, ...]
    labeled_per_class: int | str
    seed: int
    status: str
    params: dict[str, Any] = field(default_factory=dict)
    # n_train, top_classes, split, scaling, label_noise, noise_kind, fold, scored_on
    setting: dict[str, Any] = field(default_factory=dict)
    tune: str = "none"
    role: str = "result"
    reason: str = ""
    measures: dict[str, float] = field(default_factory=dict)
    # What random scores get on this test set, by measure, where that is known.
    chance: dict[str, float] = field(default_factory=dict)
    # By class name; None for a class without a test positive.
    class_ap: dict[str, float | None] = field(default_factory=dict)
    objective: list[float] = field(default_factory=list)
    # train, labeled, test, classes, classes_left_out
    counts: dict[str, int] = field(default_factory=dict)
    fit_seconds: float | None = None
    score_seconds: float | None = None
    warnings: list[str] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    key: str = ""
    # Equal for records that were judged on the same images and classes; empty if unknown.
    problem: str = ""
    # Where the parameters came from; empty if unknown. `source` is one of
    #   default   the method's config or the user's own values
    #   no_grid   the same, because tuning was asked for and there was nothing to search
    #   dataset   the dataset's config; `note` says how those values were found
    #   search    this run's tuning, with `per` (cell or dataset), `candidates`, `budget` (or
    #             None), `measure`, and `on`, a phrase for the images that judged them. For a
    #             saved choice, `changed` says what differs from its search: data, code or unknown
    tuning: dict[str, Any] = field(default_factory=dict)
    # What every caption must say of the data, such as how large a part of its dataset it is.
    dataset_note: str = ""
    # By view: the scaling that was applied, which `auto` had to choose.
    scalings: dict[str, str] = field(default_factory=dict)
    # split_file, scores_file and model_file, relative to the output folder.
    files: dict[str, str] = field(default_factory=dict)
    # What the method could not leave out, and was filled in: absent views, unknown labels.
    filled: list[str] = field(default_factory=list)
    # What the method chose by itself, by name, such as each view's weight.
    learned: dict[str, float] = field(default_factory=dict)
    # By measure: its value without each group of test images, where the scores were at hand.
    jackknife: dict[str, list[float]] = field(default_factory=dict)
    # False for a part of an official dataset that was not drawn at random from all of it.
    fair_sample: bool = True
    # The method's name in tables; empty if unknown.
    label: str = ""
    # The time of the whole search behind the parameters: 0 with no search, None if unknown.
    tuning_seconds: float | None = None

    @property
    def run_seconds(self) -> float | None:
        """Training and scoring together. A command's `fit_seconds` already has both."""
        if self.fit_seconds is None:
            return None
        return self.fit_seconds + (self.score_seconds or 0)

    @property
    def total_seconds(self) -> float | None:
        """Tuning, training and scoring together; None if a part is unknown."""
        if self.tuning_seconds is None or self.run_seconds is None:
            return None
        return self.tuning_seconds + self.run_seconds
