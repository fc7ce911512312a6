"""The places and sizes that the benchmarks have in common."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

# NUS-WIDE as the RMSL paper uses it. A run draws PAPER_TRAIN of the training images.
NUSWIDE_TRAIN = 161_789
NUSWIDE_TEST = 107_859
NUSWIDE_CLASSES = 81
NUSWIDE_VIEWS = ("LLC", "FK", "FC6", "FC7")
PAPER_TRAIN = 2000
PAPER_WIDTH = 4096

SEEDS = 3
