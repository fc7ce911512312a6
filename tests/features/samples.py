"""Small photos and networks, made on the spot."""

import io
import os

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.features.views import Options, plan_views

COLOURS = {"red": (200, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 200)}


def network_at(source):
    return plan_views([f"net={source}"], Options())["net"]


class _Deadly:
    def __reduce__(self):
        os._exit(1)


def half_an_answer(photo):
    """A result whose start is on its way when the process that sends it dies."""
    return bytes(10**6), _Deadly()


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


def tiny_vgg(path):
    """Random weights in the layout of timm's VGG-16, with 4 channels and layers of 8."""
    rng, weights = np.random.default_rng(0), {}
    shapes = {f"features.{n}": (4, 4, 3, 3) for n in (2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)}
    shapes["features.0"] = (4, 3, 3, 3)
    shapes |= {"pre_logits.fc1": (8, 4, 7, 7), "pre_logits.fc2": (8, 8, 1, 1)}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = rng.normal(0.2, 1, shape) / np.sqrt(np.prod(shape[1:]))
        weights[f"{name}.bias"] = rng.normal(0.1, 0.1, shape[0])
    save_file({name: values.astype(np.float32) for name, values in weights.items()}, path)
    return path
