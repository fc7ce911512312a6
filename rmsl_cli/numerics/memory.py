"""Declining a fit that would not fit in memory, before it starts."""

from rmsl_cli.errors import NotApplicable
from rmsl_cli.utils.limits import usable_memory


def require_memory(needed: float, what: str, advice: str) -> None:
    """Raise NotApplicable if `what` needs more bytes than there are."""
    usable = usable_memory()
    if needed > usable:
        raise NotApplicable(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory and {usable / 1e9:,.1f} GB "
            f"can be used here; {advice}"
        )


def require_square_matrices(count: int, n: int) -> None:
    """Decline a fit whose `count` n x n matrices would not fit in memory."""
    require_memory(8.0 * count * n**2, f"a fit with {n:,} x {n:,} matrices", "lower n_train")
