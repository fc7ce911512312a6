"""Everyday words, against which a tag's name is judged, and their vectors for the named SigLIPs.

Embedding them takes longer than the rest of a start, so the package holds those vectors.
scripts/embed_reference_words.py writes them, and must run again whenever the words change.
"""

from functools import cache
from pathlib import Path

import numpy as np

from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.utils.archives import read_arrays
from rmsl_cli.utils.arrays import Array

_WORDS = """
horse, goat, bear, lion, monkey, mouse, whale, fish, frog, spider, ant, swan, eagle, gull,
hedgehog, bison, sunflower, fern, pine, grass, bamboo, vine, valley, desert, island, river,
forest, field, park, wave, mud, fog, moon, smoke, reflection, barn, church, palace, tunnel,
harbour, stadium, library, restaurant, market, cemetery, street, railway, city, swimming pool,
construction site, wall, door, balcony, bathroom, corridor, workshop, chair, shelf, carpet,
candle, box, plate, oven, toilet, truck, bicycle, train, glider, sailboat, tank, sledge,
traffic light, biscuit, cheese, sausage, noodles, tomato, pepper, orange, strawberry, coffee,
beer, woman, toddler, crowd, firefighter, farmer, dancer, monk, face, foot, smile, glasses,
coat, shirt, shoes, umbrella, ring, tennis, cricket, surfing, climbing, skating, gymnastics,
hunting, concert, festival, graduation, circus, war, drum, saxophone, television, radio,
printer, light bulb, ladder, key, brush, bucket, coin, balloon, doll, gift, drawing, poster,
newspaper, logo, menu, pattern, glass, paper, rust, fossil, feather, ghost, galaxy
"""
WORDS = [word.strip() for word in _WORDS.split(",")]
VECTORS_FILE = Path(__file__).with_name("reference_words.npz")

# One encoder's texts lie in a narrow cone. The cosine with its axis is about 0.9 for a word, and
# can fall to 0.35 for a sentence. For another encoder's texts it is near 0.
_SAME_ENCODER = 0.25
_UNIT = Scaler("unit")


@cache
def packaged_vectors() -> dict[str, Array]:
    """The words' vectors, by the SHA-256 of the weights that made them."""
    return read_arrays(VECTORS_FILE)


def vectors_like(class_vectors: Array) -> Array | None:
    """The words' vectors from the encoder that made these, if the package holds them."""
    for vectors in packaged_vectors().values():
        if vectors.shape[1] == class_vectors.shape[1]:
            axis = _UNIT(_UNIT(vectors.astype(float)).mean(axis=0, keepdims=True))
            if np.median(_UNIT(class_vectors.astype(float)) @ axis.T) > _SAME_ENCODER:
                return vectors
    return None
