"""SAIAPR TC-12 has a second picture of each photo, with the labelled regions outlined on it."""

import re

_PAINTED = re.compile(r"(?:^|[/\\])segmented_images[/\\]\d+\.jpe?g$", re.IGNORECASE)


def is_painted(path: str) -> bool:
    """Whether a path names one of those pictures."""
    return bool(_PAINTED.search(path))
