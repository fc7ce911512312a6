"""Small photos and networks, made on the spot."""

import io

import numpy as np
from PIL import Image

from rmsl_cli.features.networks.graph import PIXELS, Graph

COLOURS = {"red": (200, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 200)}


def noise(seed, width=48, height=44):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8)
    return Image.fromarray(pixels)


def painted(colours, seed):
    """Noisy upright bands of the named colours."""
    bands = np.repeat([COLOURS[name] for name in colours], 48 // len(colours), axis=0)
    grain = np.random.default_rng(seed).integers(-25, 26, (44, 48, 3))
    return Image.fromarray((bands + grain).astype(np.uint8))


def file_bytes(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def colour_network(path, gain=1.0):
    """An ONNX network whose three features say how much red, green and blue a photo has."""
    graph = Graph()
    path.write_bytes(graph.serialize(graph("Relu", graph("Mul", PIXELS, np.array(gain)))))
    return path
