"""The networks on a real NVIDIA GPU. Without one, test_torch.py runs the same code on the CPU."""

from pathlib import Path

import numpy as np
import pytest

from rmsl_cli.features.encoder import GPU_BATCH, Batch
from rmsl_cli.features.networks.devices import usable_device
from rmsl_cli.features.networks.torch_runtime import TorchForm, TorchNetwork
from rmsl_cli.features.views import Options, plan_views, regions_of
from tests.features.samples import noise
from tests.features.test_torch import cosines, timm_folder, torch, transformers_clip  # noqa: F401

pytestmark = pytest.mark.skipif(usable_device("auto") != "cuda", reason="there is no NVIDIA GPU")
TINY = Path(__file__).with_name("tiny_networks")


def rows_on(device, source, fast=False):
    plan = plan_views([f"net={source}"], Options(regions=source.name == "siglip", fast=fast))
    encoders = [*plan.values(), *regions_of(plan).values()]
    for encoder in encoders:
        encoder.prepare(device)
    batch = Batch([noise(seed, 48 + 16 * (seed % 3), 64) for seed in range(9)])
    return np.hstack([encoder.encode(batch) for encoder in encoders])


@pytest.mark.parametrize("name", ["dinov2", "vit", "resnet", "siglip", "timm", "clip"])
def test_a_network_gives_the_cpus_rows(name, request):
    fixtures = {"timm": "timm_folder", "clip": "transformers_clip"}
    source = request.getfixturevalue(fixtures[name])[0] if name in fixtures else TINY / name
    expected = rows_on("cpu", source)
    assert cosines(rows_on("cuda", source), expected).min() > 0.9999
    assert cosines(rows_on("cuda", source, fast=True), expected).min() > 0.99


def test_a_batch_shrinks_until_the_gpu_holds_it(torch):  # noqa: F811
    a_tenth = torch.cuda.mem_get_info()[0] // 10

    def forward(pixels):
        if pixels.is_cuda:
            torch.empty(len(pixels) * a_tenth, dtype=torch.uint8, device="cuda")
        return pixels.flatten(1)

    network = TorchNetwork(TorchForm(torch.nn.Identity(), forward), "cuda", "float32", "net")
    photos = [np.full((3, 1, 1), number + 1, np.float32) for number in range(GPU_BATCH)]
    assert [row[0] for row in network(photos)] == list(range(1, GPU_BATCH + 1))
    assert network.batch_size == 8
    torch.cuda.empty_cache()
