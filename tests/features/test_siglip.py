"""SigLIP's towers against transformers, and class vectors in dataset files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rmsl_cli as rmsl
from rmsl_cli.cli.data import main
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks import siglip
from rmsl_cli.features.networks.windows import WINDOWS, window_masks
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.views import Options, plan_views
from tests.features.samples import colour_network, noise

TINY = Path(__file__).with_name("tiny_networks") / "siglip"
VIEW = f"siglip={TINY}"


def encoder_of(view):
    (encoder,) = plan_views([view], Options()).values()
    return encoder


def cosines(A, B):
    A, B = np.float64(A), np.float64(B)
    return (A * B).sum(axis=1) / np.linalg.norm(A, axis=1) / np.linalg.norm(B, axis=1)


def test_both_towers_equal_transformers():
    encoder, expected = encoder_of(VIEW), np.loadtxt(TINY / "expected.txt")
    encoder.prepare()
    photos = encoder.encode(Batch([noise(0), noise(1)]))
    names = encoder.embed(["red", "deep_sea"], Workspace())
    np.testing.assert_allclose(np.vstack([photos, names]), expected, atol=1e-4)


def real_siglip():
    try:
        return encoder_of("siglip")
    except InputError as error:
        pytest.skip(f"SigLIP's weights are out of reach: {error}")


@pytest.mark.slow
def test_the_real_model_in_8_bits_stays_near_the_reference_vectors(real_data):
    encoder = real_siglip().in_precision("int8")
    encoder.prepare()
    with np.load(real_data / "siglip/mirflickr.npz") as reference:
        files, images = reference["files"][:12], reference["images"][:12]
    photos = [Photo(name, real_data / "mirflickr/images" / name).decode() for name in files]
    assert cosines(encoder.encode(Batch(photos)), images).mean() > 0.99


@pytest.mark.slow
def test_the_real_model_gives_the_reference_vectors(real_data):
    encoder = real_siglip()
    with np.load(real_data / "siglip/mirflickr.npz") as reference:
        files, images = reference["files"][:2], reference["images"][:2]
        classes, prompted = reference["classes"][12:16].tolist(), reference["prompted"][12:16]
    assert "plant_life" in classes
    assert cosines(encoder.embed(classes, Workspace()), prompted).min() > 0.999
    encoder.prepare()
    photos = [Photo(name, real_data / "mirflickr/images" / name).decode() for name in files]
    assert cosines(encoder.encode(Batch(photos)), images).min() > 0.999


def test_siglip_2_has_its_own_padding_and_resizing_and_reads_any_letter_case(tmp_path, recwarn):
    folder = shutil.copytree(TINY, tmp_path / "second")
    changes = {
        "tokenizer.json": {"padding": {"pad_id": 0}},
        "preprocessor_config.json": {"resample": 2},
        "config.json": json.loads((TINY / "config.json").read_text()),
    }
    changes["config.json"]["text_config"]["vocab_size"] = 256_000
    changes["tokenizer.json"] = (
        json.loads((TINY / "tokenizer.json").read_text()) | changes["tokenizer.json"]
    )
    for name, settings in changes.items():
        (folder / name).write_text(json.dumps(settings))
    second = encoder_of(f"siglip2={folder}")
    assert second._tokens(["Red"], 8) == {"Red": [3, 4, 5, 7, 6, 1, 0, 0]}
    bilinear = np.asarray(noise(0).resize((16, 16), Image.Resampling.BILINEAR))
    second.run = list
    assert np.array_equal(second.embeddings(Batch([noise(0)]))[0], bilinear.transpose(2, 0, 1))
    assert second.key != encoder_of(VIEW).key
    second.embed(["海"], Workspace())
    assert not recwarn.list


def test_a_name_that_cannot_be_read_whole_is_never_cut_in_silence(tmp_path):
    with pytest.raises(InputError, match="takes 9 tokens, and SigLIP reads 8"):
        encoder_of(VIEW).embed(["deep deep blue sea"], Workspace())
    with pytest.warns(DataWarning, match="say what 海 show.*--views siglip2"):
        encoder_of(VIEW).embed(["海", "red"], Workspace())
    (shutil.copytree(TINY, tmp_path / "bare") / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"tokenizer\.json is missing"):
        encoder_of(f"siglip={tmp_path / 'bare'}").embed(["green"], Workspace())


@pytest.fixture
def extract(tmp_path, monkeypatch, capsys):
    """Run extract with these tags for two photos; gives the vectors by class, or the error."""
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    for seed in (0, 1):
        noise(seed).save(f"photos/{seed}.png")
    colour_network(tmp_path / "hues.onnx")

    def run(tags, *words, out="my.h5"):
        if tags:
            Path("tags.csv").write_text("image,tags\n0.png,{}\n1.png,{}\n".format(*tags.split()))
            words = ("--tags", "tags.csv", *words)
        with pytest.raises(SystemExit) as ended:
            main(["extract", "photos", "--out", out, *words])
        if ended.value.code:
            return capsys.readouterr().err
        with open_dataset(out) as dataset:
            assert list(dataset.class_vectors) == ["siglip"]
            return dict(zip(dataset.classes, dataset.class_vectors["siglip"].tolist(), strict=True))

    return run


def vector(name):
    return encoder_of(VIEW).embed([name], Workspace())[0].tolist()


def test_the_text_tower_is_loaded_only_for_new_names(extract, monkeypatch):
    assert extract("red blue", "--views", VIEW) == {"blue": vector("blue"), "red": vector("red")}
    relabeled = extract("red green", "--views", "hues.onnx")
    assert relabeled == {"green": vector("green"), "red": vector("red")}
    monkeypatch.setattr(siglip, "build_text", None)
    assert extract("", "--views", "hues.onnx") == relabeled
    assert extract("green red", "--views", VIEW, out="other.h5") == relabeled


@pytest.mark.slow
def test_a_description_stands_for_its_class_from_then_on(extract):
    described = {"C7": vector("deep sea"), "red": vector("red")}
    assert extract("C7 red", "--views", VIEW, "--describe", "c7=deep sea") == described
    assert extract("", "--views", VIEW) == described
    assert extract("red C7", "--views", VIEW) == described
    assert extract("red C7", "--like", "my.h5", out="new.h5") == described
    Path("texts.txt").write_text("C7 = blue\n\nred=green\n")
    changed = extract("", "--views", VIEW, "--descriptions", "texts.txt", "--describe", "red=sea")
    assert changed == {"C7": vector("blue"), "red": vector("sea")}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([VIEW, "--describe", "rod=sea"], "unknown class 'rod'. Did you mean 'red'?"),
        ([VIEW, "--describe", "red"], "is not NAME=TEXT"),
        ([VIEW, "--describe", "red=a", "--describe", "Red=b"], "described twice"),
        (["hues.onnx", "--describe", "red=sea"], "Add siglip to --views"),
    ],
)
def test_a_description_that_would_go_unused_is_refused(extract, words, message):
    assert message in extract("red blue", "--views", *words)
    assert not Path("my.h5").exists()


def test_regions_are_stored_beside_an_unchanged_view_and_like_repeats_them(rmsl_data):
    Path("photos").mkdir()
    for seed in range(3):
        noise(seed).save(f"photos/{seed}.png")
    Path("tags.csv").write_text("image,tags\n0.png,red\n1.png,blue\n2.png,red\n")
    tiny = Path(__file__).with_name("tiny_networks")

    def extract(out, *words):
        return rmsl_data("extract", "photos", "--tags", "tags.csv", "--out", out, *words)

    extract("plain.h5", "--views", f"net={tiny / 'siglip'}", "--cache", "one")
    done = extract("parts.h5", "--views", f"net={tiny / 'siglip'}", "--regions")
    assert "with 49 regions" in done.out
    assert "with 49 regions" in extract("parts.h5", "--views", f"net={tiny / 'siglip'}").out
    extract("like.h5", "--like", "parts.h5", "--cache", "two")
    extract("later.h5", "--like", "plain.h5", "--regions", "--cache", "one")
    plain, parts, like, later = (rmsl.load(f"{n}.h5") for n in ("plain", "parts", "like", "later"))
    assert np.array_equal(plain.views["net"], parts.views["net"]) and not plain.regions
    assert parts.regions["net"].shape == (3, 49, parts.views["net"].shape[1])
    for other in (like, later):
        assert np.array_equal(parts.regions["net"], other.regions["net"])
    refused = extract("no.h5", "--views", f"net={tiny / 'vit'}", "--regions")
    assert refused.status and "Add siglip to --views" in refused.err


def test_the_windows_tile_the_patches_row_by_row():
    masks = window_masks(WINDOWS, 14).reshape(49, 14, 14)
    assert (masks.sum(axis=0) == 1).all()
    assert np.argwhere(masks[8]).tolist() == [[2, 2], [2, 3], [3, 2], [3, 3]]
