"""Writes tiny_networks/: random networks, each with the features that transformers gives.

It needs PyTorch and transformers, which the tests then do not:
python -m tests.features.make_tiny_networks
"""

import json
from pathlib import Path

import numpy as np
import torch
import transformers

from tests.features.samples import noise

BLOCKS = {"hidden_size": 12, "num_hidden_layers": 2, "num_attention_heads": 3, "patch_size": 4}
STAGES = {"embedding_size": 4, "hidden_sizes": [8, 12], "depths": [2, 2]}
CASES = {
    "dinov2": ("Dinov2", BLOCKS | {"image_size": 52}),
    "vit": ("ViT", BLOCKS | {"image_size": 32, "intermediate_size": 20, "qkv_bias": False}),
    "resnet": ("ResNet", STAGES),
    "resnet-basic": ("ResNet", STAGES | {"layer_type": "basic", "downsample_in_first_stage": True}),
    "resnet-v1": ("ResNet", STAGES | {"downsample_in_bottleneck": True}),
}
# Photos of these sizes reach a network of side 40 unresized.
PHOTO_SIZES = [(48, 32), (32, 48)]
PREPROCESSING = {"size": 40, "image_mean": [0.5] * 3, "image_std": [0.25] * 3}

for name, (family, config) in CASES.items():
    torch.manual_seed(0)
    classifier = getattr(transformers, f"{family}ForImageClassification")
    model = classifier(getattr(transformers, f"{family}Config")(**config)).eval()
    for key, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            tensor += 0.3 * (torch.rand_like if "var" in key else torch.randn_like)(tensor)
    folder = Path(__file__).with_name("tiny_networks") / name
    model.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(PREPROCESSING))

    options, rows = {"interpolate_pos_encoding": True} if family == "ViT" else {}, []
    for size in PHOTO_SIZES:
        pixels = torch.tensor((np.float32(noise(0, *size)) / 255 - 0.5) / 0.25).permute(2, 0, 1)
        last = model.base_model(pixels[None], **options).last_hidden_state[0].detach().numpy()
        rows.append(np.r_[last[0], last[1:].mean(axis=0)] if last.ndim == 2 else last.mean((1, 2)))
    np.savetxt(folder / "expected.txt", rows, "%.7g")
