"""The networks through PyTorch: the built-in ones against ONNX Runtime, and any library's."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data as sample_photos

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks import devices, network, precision
from rmsl_cli.features.networks.torch_runtime import TorchForm, TorchNetwork
from rmsl_cli.features.views import Options, load_encoder, plan_views, regions_of, stored_recipe
from tests.features.samples import colour_network, noise

pytestmark = pytest.mark.slow
TINY = Path(__file__).with_name("tiny_networks")


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    return torch


def photos():
    return [Image.fromarray(each()) for each in (sample_photos.chelsea, sample_photos.astronaut)]


def cosines(ours, theirs):
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    return (ours * theirs).sum(-1) / np.linalg.norm(ours, axis=-1) / np.linalg.norm(theirs, axis=-1)


def planned(request, **options):
    try:
        (encoder,) = plan_views([request], Options(**options)).values()
    except InputError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip(f"the weights are out of reach: {error}")
    return encoder


def encoded(encoder, images):
    encoder.prepare("cpu")
    return encoder.encode(Batch(images))


@pytest.mark.parametrize(
    "view",
    [
        *("vgg16_fc7", "dinov2", "siglip", "timm/resnet18.a1_in1k"),
        *(f"x={TINY / name}" for name in ("resnet", "resnet-basic", "resnet-v1", "vit")),
    ],
    ids=lambda view: view.rpartition("/")[2],
)
def test_a_built_in_network_is_the_same_through_pytorch(view):
    encoder = planned(view, regions=view == "siglip")
    encoders = [encoder, *regions_of({view: encoder}).values()]
    if view == "vgg16_fc7":
        encoders.append(planned("vgg16_fc6"))

    def rows():
        # The further encoders share the first one's pass.
        encoders[-1].run = encoder.run
        batch = Batch(photos())
        return [each.encode(batch) for each in encoders]

    encoder.prepare("cpu")
    assert not isinstance(encoder.run, TorchNetwork)
    by_onnx = rows()
    encoder.run = encoder.torch_runner("cpu")
    width = by_onnx[0].shape[1]
    for ours, theirs in zip(by_onnx, rows(), strict=True):
        assert cosines(ours.reshape(-1, width), theirs.reshape(-1, width)).min() > 0.9999
        assert np.linalg.norm(theirs) == pytest.approx(np.linalg.norm(ours), rel=1e-3)
    assert cosines(*by_onnx[0]) < 0.99


def test_vgg_in_bfloat16_stays_close_and_has_its_own_cache():
    full = planned("vgg16_fc7")
    fast = load_encoder(stored_recipe(full.in_precision("bfloat16")), {}, "")
    close = cosines(encoded(full, photos()[:1]), encoded(fast, photos()[:1]))[0]
    assert 0.999 < close < 1 - 1e-7 and fast.key != full.key


@pytest.fixture
def timm_folder(tmp_path, torch):
    import timm
    from safetensors.torch import save_file

    model = timm.create_model("test_convnext").eval()
    settings = {"input_size": [3, 64, 64], "crop_pct": 0.5, "mean": [0.2] * 3, "std": [0.4] * 3}
    config = {"architecture": "test_convnext", "pretrained_cfg": model.pretrained_cfg | settings}
    (tmp_path / "net").mkdir()
    (tmp_path / "net/config.json").write_text(json.dumps(config))
    save_file(model.state_dict(), tmp_path / "net/model.safetensors")
    return tmp_path / "net", model


def test_a_timm_model_sees_its_published_crop_and_gives_what_its_classifier_takes(
    timm_folder, torch
):
    folder, model = timm_folder
    photo = noise(0, 128, 128)
    middle = (np.asarray(photo, np.float32)[32:96, 32:96] / 255 - 0.2) / 0.4
    with torch.no_grad():
        maps = model.forward_features(torch.tensor(middle).permute(2, 0, 1)[None])
        expected = model.forward_head(maps, pre_logits=True)
    encoder = load_encoder(stored_recipe(planned(str(folder))), {}, "")
    np.testing.assert_allclose(encoded(encoder, [photo]), expected, atol=1e-4)
    assert np.isfinite(encoded(encoder, [Image.new("RGB", (60_000, 1))])).all()


def test_moved_weights_are_named(timm_folder):
    folder, _ = timm_folder
    recipe = stored_recipe(planned(str(folder)))
    folder.rename("elsewhere")
    with pytest.raises(InputError, match=r"no longer there\. Put them or a link"):
        load_encoder(recipe, {}, "").prepare()


def test_changed_preprocessing_is_noticed(timm_folder):
    folder, _ = timm_folder
    recipe = stored_recipe(planned(str(folder)))
    (folder / "config.json").write_text((folder / "config.json").read_text().replace("0.4", "0.3"))
    assert planned(str(folder)).key != load_encoder(recipe, {}, "").key
    with pytest.raises(InputError, match=r"preprocessing of .* has changed"):
        load_encoder(recipe, {}, "").prepare()


@pytest.fixture
def transformers_clip(tmp_path, torch):
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = ["<pad>", "a", "photo", "of", "cat", "red", "owl", "an", "more", "<end>"]
    splitter = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "<pad>"))
    splitter.pre_tokenizer = pre_tokenizers.Whitespace()
    splitter.post_processor = processors.TemplateProcessing("$A <end>", None, [("<end>", 9)])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, pad_token="<pad>")
    small = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    text = {"vocab_size": 10, "max_position_embeddings": 12, "eos_token_id": 9, "bos_token_id": 0}
    config = transformers.CLIPConfig(
        text_config=small | text | {"num_hidden_layers": 1},
        vision_config=small | {"image_size": 32, "patch_size": 8, "num_hidden_layers": 1},
        projection_dim=6,
    )
    model = transformers.CLIPModel(config).eval()
    processor = transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)
    for part in (model, processor, tokenizer):
        part.save_pretrained(tmp_path / "clip")
    return tmp_path / "clip", model, processor, tokenizer


def test_a_transformers_model_with_a_text_tower_gives_the_librarys_own_cosines(
    transformers_clip, torch, tmp_path
):
    folder, model, processor, tokenizer = transformers_clip
    encoder = load_encoder(stored_recipe(planned(f"mine={folder}")), {}, "")
    texts = tokenizer(["a photo of a red cat.", "a photo of an owl."], padding=True)
    with torch.no_grad():
        pixels = processor(photos(), return_tensors="pt")
        theirs = model(**pixels, input_ids=torch.tensor(texts["input_ids"]))
    names = encoder.embed(["Red_cat", "an owl"], Workspace(cache=tmp_path))
    assert cosines(names, theirs.text_embeds).min() > 0.99999
    assert cosines(encoded(encoder, photos()), theirs.image_embeds).min() > 0.99999
    with pytest.raises(InputError, match=r"is longer than .* reads"):
        encoder.embed(["red " * 9 + "cat"], Workspace(cache=tmp_path))


def test_weights_that_lack_a_layer_are_refused_and_not_filled_at_random(transformers_clip):
    from safetensors.torch import load_file, save_file

    path = transformers_clip[0] / "model.safetensors"
    save_file({k: v.clone() for k, v in load_file(path).items() if "visual_proj" not in k}, path)
    with pytest.raises(InputError, match="lacks the weights of visual_projection"):
        planned(f"mine={path.parent}").prepare()


def test_a_pickled_model_is_never_opened(timm_folder):
    folder, _ = timm_folder
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"holds none of model\.safetensors"):
        planned(str(folder))
    with pytest.raises(InputError, match=r"timm cannot load .*SafetensorError"):
        (folder / "pytorch_model.bin").write_bytes(b"\x80\x04N.")
        planned(f"x={folder / 'pytorch_model.bin'}").prepare()


def test_clip_and_a_convnext_go_from_their_names_to_a_table(rmsl_data, run):
    convnext = "timm/convnext_atto.d2_in1k"
    planned("clip"), planned(convnext)
    Path("photos").mkdir()
    lines = ["image,tags,split"]
    for name, photo in zip(("cat", "astronaut"), photos(), strict=True):
        for angle, part in ((0, "train"), (10, "test")):
            photo.rotate(angle).save(f"photos/{name}{angle}.jpg")
            lines.append(f"{name}{angle}.jpg,{name},{part}")
    Path("tags.csv").write_text("\n".join(lines))
    made = rmsl_data(
        "extract", "photos", "--tags", "tags.csv", "--views", f"clip,{convnext}", "--out", "my.h5"
    )
    assert made.status == 0, made.err
    with open_dataset("my.h5") as dataset:
        widths = {name: view.shape[1] for name, view in dataset.views.items()}
        assert widths == {"clip": 512, "convnext_atto.d2_in1k": 320}
        assert list(dataset.class_vectors) == ["clip"]
        assert {dataset.view_kind(name) for name in widths} == {"network"}
    common = ["dataset=my.h5", "seeds=1", "labeled_per_class=1"]
    for keys in (
        ["views=clip", "method=zero_shot"],
        ["views=convnext_atto.d2_in1k", "method=ridge"],
    ):
        assert [float(each) for each in run(*common, *keys).column("map")] == [1.0]


def summing(torch, limit, sizes):
    """A network whose memory holds `limit` photos."""

    def forward(pixels):
        sizes.append(len(pixels))
        if len(pixels) > limit:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
        return pixels.sum(dim=(2, 3))

    return TorchForm(torch.nn.Identity(), forward)


def test_a_batch_shrinks_when_memory_runs_out_and_every_photo_keeps_its_row(torch):
    sizes = []
    runner = TorchNetwork(summing(torch, 3, sizes), "cpu", "float32", "net")
    pixels = [np.full((3, 2, 1 + (i == 4)), i, np.float32) for i in range(10)]
    assert [row[0] for row in runner(pixels)] == [each[0].sum() for each in pixels]
    assert sizes == [8, 4, 2, 2, 2, 2, 1, 1]
    with pytest.raises(InputError, match="even with one photo at a time"):
        TorchNetwork(summing(torch, 0, []), "cpu", "float32", "net")(pixels)


def test_every_thread_is_told_why_the_network_did_not_reach_its_device(torch):
    class TooLarge(torch.nn.Identity):
        def to(self, *where):
            self.forward = None
            raise RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")

    module = TooLarge()
    runner = TorchNetwork(TorchForm(module, module), "cuda", "float32", "net")
    for _ in range(2):
        with pytest.raises(InputError, match=r"does not fit in the memory of cuda.*such as cpu"):
            runner([np.ones((3, 1, 1), np.float32)])


def test_a_network_that_changes_in_bfloat16_is_refused(torch):
    # The difference is below what bfloat16 resolves.
    form = TorchForm(torch.nn.Identity(), lambda pixels: (pixels - 1).flatten(1))
    with pytest.raises(InputError, match=r"other features in bfloat16.*Leave out --fast"):
        TorchNetwork(form, "cpu", "bfloat16", "net")([np.full((3, 1, 1), 1.001, np.float32)])


@pytest.fixture
def extract(rmsl_data):
    Path("photos").mkdir()
    for seed in range(3):
        noise(seed).save(f"photos/{seed}.png")
    Path("tags.csv").write_text("image,tags\n0.png,red\n1.png,blue\n2.png,red\n")
    return lambda *words: rmsl_data("extract", "photos", "--tags", "tags.csv", *words)


@pytest.fixture
def gpu(monkeypatch):
    """A GPU whose work the CPU does. The list gets the precision of each network sent to it."""
    sent = []

    def on_the_cpu(form, device, precision, source):
        assert device == "cuda"
        sent.append(precision)
        return TorchNetwork(form, "cpu", precision, source)

    monkeypatch.setattr(devices, "_may_have_a_gpu", lambda: True)
    monkeypatch.setattr(devices, "_gpus", lambda: ["cuda"])
    monkeypatch.setattr(network, "TorchNetwork", on_the_cpu)
    return sent


def test_a_gpu_is_taken_unasked_and_shares_the_view_with_the_cpu(extract, gpu, tmp_path):
    views = f"net={TINY / 'dinov2'},own={colour_network(tmp_path / 'own.onnx')}"
    assert extract("--views", views, "--out", "cpu.h5", "--device", "cpu").status == 0
    assert gpu == []
    shutil.rmtree(".cache")
    done = extract("--views", views, "--out", "gpu.h5")
    assert gpu == ["float32"] and "own.onnx runs on the CPU" in done.err
    assert "dinov2 runs on the GPU (cuda)" in done.err
    with open_dataset("cpu.h5") as cpu, open_dataset("gpu.h5") as on_gpu:
        assert cpu.recipe("net") == on_gpu.recipe("net")
        assert cosines(cpu.views["net"][()], on_gpu.views["net"][()]).min() > 0.9999


def test_fast_means_bfloat16_on_a_gpu(extract, gpu, torch, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    assert extract("--views", f"net={TINY / 'dinov2'}", "--out", "my.h5", "--fast").status == 0
    with open_dataset("my.h5") as dataset:
        assert gpu == [dataset.recipe("net")["precision"]] == ["bfloat16"]


def test_a_named_device_that_is_absent_is_an_error(extract, monkeypatch):
    monkeypatch.setattr(devices, "_gpus", lambda: ["cuda"])
    done = extract("--views", "LLC", "--out", "my.h5", "--device", "mps")
    assert done.status and "finds no such GPU" in done.err and not Path("my.h5").exists()


def test_the_gain_of_bfloat16_is_the_ratio_of_the_two_times(monkeypatch, tmp_path):
    assert precision._torch_seconds("float32") > 0
    monkeypatch.setattr(precision, "_torch_seconds", {"float32": 3.0, "bfloat16": 2.0}.get)
    assert "1.50 times" in precision.why_no_gain("bfloat16", "cpu", tmp_path)
