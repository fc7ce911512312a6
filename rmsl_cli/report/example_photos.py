"""The content of an exhibit of kind `examples`: photos with their true and predicted tags."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rmsl_cli.report.grouping import distinct

RIGHT = "right"
WRONG = "wrong"
UNKNOWN = "unknown"
TRUE_TAGS = "True tags"
PICKS = ("random", "worst")
# How a tag is written, so that its verdict can be read without colour.
_FORMS = {RIGHT: "{}", WRONG: "[{}]", UNKNOWN: "{}?"}


class PredictedTag(NamedTuple):
    """`verdict` is RIGHT, WRONG, or UNKNOWN where the dataset lacks that label."""

    name: str
    verdict: str

    def __str__(self) -> str:
        return _FORMS[self.verdict].format(self.name)


@dataclass(frozen=True)
class Example:
    """One scored image.

    Attributes
    ----------
    dataset, panel, name : str
        Its dataset, the panel that shows it, and its id or row there.
    jpeg : str
        A small copy in Base64. It is empty if the photo was not at hand.
    true_tags : list of str
        Its tags in the dataset.
    predicted : dict of str to list of PredictedTag
        Each method's first tags, best first, under the method's label.
    """

    dataset: str
    panel: str
    name: str
    jpeg: str
    true_tags: list[str]
    predicted: dict[str, list[PredictedTag]]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Example":
        """An example as results.json holds it, where each tag is a list of two."""
        predicted = {}
        for method, tags in saved["predicted"].items():
            predicted[method] = [PredictedTag(name, verdict) for name, verdict in tags]
            for tag in predicted[method]:
                if tag.verdict not in _FORMS:
                    raise ValueError(f"the tag '{tag.name}' has the verdict '{tag.verdict}'")
        return replace(cls(**saved), predicted=predicted)

    @property
    def texts(self) -> dict[str, str]:
        """The true tags and each method's, as one line each."""
        lines = {method: ", ".join(map(str, tags)) for method, tags in self.predicted.items()}
        return {TRUE_TAGS: ", ".join(self.true_tags), **lines}


def examples_notes(examples: tuple[Example, ...], pick: str, seed: int) -> list[str]:
    """How the photos were chosen, and what the marks mean."""
    if not examples:
        return ["No method gave scores, so there are no examples."]
    if pick == "worst":
        # In each panel they are the failures of its first method that gave scores.
        method = " or ".join(distinct(next(iter(each.predicted)) for each in examples))
        chosen = (
            f"These are the tagged images of seed {seed} whose true tags {method} ranks lowest "
            "(by label ranking AP), so they are not typical."
        )
    else:
        chosen = f"These are a random sample of the scored images of seed {seed}."
    marks = "Predicted tags come best first. One in brackets is not among the true tags."
    tags = (tag for each in examples for own in each.predicted.values() for tag in own)
    if any(tag.verdict == UNKNOWN for tag in tags):
        marks += " A question mark means that the label is unknown."
    return [chosen, marks]
