"""A file's keywords are the owner's own plus today's, and a guess never becomes a label."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from rmsl_cli.cli.data import main as rmsl_data
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import InputError
from rmsl_cli.importing.tags.readers.keyword_fields import (
    ADDED,
    DIGIKAM,
    IPTC,
    LIGHTROOM,
    SUBJECT,
    UNCONFIRMED,
    keywords_in,
    levels_of,
)
from rmsl_cli.importing.tags.readers.photo_keywords import Keywords, PhotoFields
from rmsl_cli.tagging.keyword_edits import PhotoTags, edited_photo, edited_sidecar
from rmsl_cli.tagging.keyword_files import write_keywords
from tests.features.samples import noise
from tests.importing.tags.test_layouts import xmp
from tests.tagging.commands import LEARN, MIXES, tag
from tests.tagging.libraries import exiftool, keywords_of, labels, tags_in

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
RELEASED = Path(__file__).parents[1] / "released/keywords_de28711"
TAGS = ["dog", "sea", "AC/DC", "Salem, Oregon", "Animals|Cat", "Places|Paris", "People|Paris"]
# What the owner's photos have, and their keywords.
STARTS = [
    ({}, set()),
    ({IPTC: ["sea"]}, {"sea"}),
    ({SUBJECT: ["Animals", "Rome"], LIGHTROOM: ["Trips|Rome"]}, {"Animals", "Trips|Rome"}),
    ({SUBJECT: ["Paris"], DIGIKAM: ["People/Paris"]}, {"People|Paris"}),
]


def written(files, tags, into_photos):
    if into_photos:
        return PhotoFields(edited_photo(files, tags), {}, {})
    return PhotoFields(files.photo, edited_sidecar(files, tags), {})


@pytest.mark.parametrize("into_photos", [True, False])
@pytest.mark.parametrize(("fields", "own"), STARTS)
def test_a_files_keywords_do_not_depend_on_earlier_writes(fields, own, into_photos):
    rng = random.Random(0)
    files = PhotoFields(fields, {}, {})
    for _ in range(200):
        today = {"confirmed": [], "suggested": [], "rejected": [], "withdrawn": []}
        for name in TAGS:
            today[rng.choice(list(today))].append(name)
        today["withdrawn"] += today["suggested"]
        files = written(files, PhotoTags(**today), into_photos)

        found = Keywords.of(files.in_force())
        assert set(found.own) == own and not found.deleted
        assert set(found.confirmed) == set(today["confirmed"]) - own
        assert set(found.guessed) == set(today["suggested"]) - own
        assert written(files, PhotoTags(**today), into_photos) == files


def after(*days, fields=None):
    files = PhotoFields(fields or {}, {}, {})
    for tags in days:
        files = written(files, tags, into_photos=True)
    return files.photo


def test_a_confirmed_keyword_outlasts_a_run_that_does_not_know_it():
    fields = after(PhotoTags(["dog"], ["sea"]), PhotoTags(suggested=["cat", "dog"]))
    assert Keywords.of(fields) == Keywords(own=[], confirmed=["dog"], guessed=["cat"], deleted=[])


def test_a_deleted_guess_returns_only_with_a_yes():
    guess = PhotoTags(suggested=["dog"])
    deleted = after(guess) | {SUBJECT: [], LIGHTROOM: []}
    assert keywords_in(after(PhotoTags(), guess, fields=deleted)) == []
    assert keywords_in(after(PhotoTags(["dog"]), fields=deleted)) == ["dog"]


def test_a_guess_stays_one_in_the_spellings_of_other_programs():
    fields = after(PhotoTags(suggested=["Places|Paris", "AC/DC", "dog"]))
    paths = ["Places|Paris", "AC|DC", "Dog"]
    fields |= {LIGHTROOM: paths, SUBJECT: sorted(levels_of(paths)), IPTC: ["Places.Paris"]}
    assert not Keywords.of(fields).own
    assert not any(after(PhotoTags(), fields=fields).values())


def test_a_sidecar_that_another_program_made_does_not_turn_guesses_into_labels():
    files = PhotoFields(after(PhotoTags(suggested=["dog"])), {DIGIKAM: ["dog", "Anna"]}, {})
    assert Keywords.of(files.in_force()).own == ["Anna"]
    assert keywords_in(edited_sidecar(files, PhotoTags())) == ["Anna"]


def test_a_keyword_of_the_sidecar_stays_the_owners_when_the_photo_gets_it():
    sidecar = {SUBJECT: ["dog"]}
    photo = edited_photo(PhotoFields({}, sidecar, {}), PhotoTags(suggested=["dog"]))
    files = PhotoFields(photo, sidecar, {})
    assert Keywords.of(files.in_force()).own == ["dog"]
    assert edited_sidecar(files, PhotoTags()) == sidecar


def test_an_emptied_sidecar_still_hides_the_photos_old_guesses():
    photo = after(PhotoTags(suggested=["dog"]))
    sidecar = edited_sidecar(PhotoFields(photo, {}, {}), PhotoTags())
    on_disk = {field: values for field, values in sidecar.items() if values}
    assert keywords_in(PhotoFields(photo, on_disk, {}).in_force()) == []


@pytest.mark.parametrize("own", [[], ["sea"]])
@pytest.mark.parametrize("field", [SUBJECT, IPTC])
def test_our_sidecar_hides_only_what_was_deleted_from_it(own, field):
    def own_in(photo, sidecar):
        return Keywords.of(PhotoFields({field: photo}, sidecar, {}).in_force()).own

    guess = PhotoTags(suggested=["Animals|Dog"])
    first = edited_sidecar(PhotoFields({field: own}, {}, {}), guess)
    # A program may have copied the guess into the photo.
    photo = [*own, "Anna", "Dog"]
    assert own_in(photo, first) == [*own, "Anna"]
    second = edited_sidecar(PhotoFields({field: photo}, first, {}), PhotoTags())
    assert second[SUBJECT] == second[LIGHTROOM] == own_in(photo, second) == [*own, "Anna"]

    emptied = second | {SUBJECT: [], LIGHTROOM: []}
    assert own_in(photo, emptied) == [] and own_in([*photo, "Rome"], emptied) == ["Rome"]
    third = edited_sidecar(PhotoFields({field: photo}, emptied, {}), PhotoTags(suggested=["cat"]))
    assert own_in(photo, third) == [] and keywords_in(third) == ["cat"]


def test_an_older_sidecar_of_guesses_and_ours_beside_a_shared_one_hide_nothing():
    older = {SUBJECT: ["dog"], ADDED: ["dog"], UNCONFIRMED: ["dog"]}
    anna = {SUBJECT: ["Anna"]}
    ours = edited_sidecar(PhotoFields({}, {}, {}), PhotoTags(suggested=["dog"]))
    for files in (PhotoFields(anna, older, {}), PhotoFields({}, ours, anna)):
        assert Keywords.of(files.in_force()).own == ["Anna"]


@needs_exiftool
def test_a_keyword_that_is_added_to_a_photo_with_our_sidecar_is_a_label(tmp_path):
    photo = tmp_path / "a.jpg"
    noise(0).save(photo)
    guess = {photo: PhotoTags(suggested=["dog"])}
    write_keywords(guess, into_photos=False)
    noise(0).save(photo, xmp=xmp(["dog"]).encode())
    with pytest.raises(InputError, match=r"rmsl-tag's guess: dog in a\.jpg"):
        labels(tmp_path)
    noise(0).save(photo, xmp=xmp(["Anna"]).encode())
    assert labels(tmp_path) == {"a.jpg": {"Anna"}}
    assert write_keywords(guess, into_photos=False).changed == [tmp_path / "a.jpg.xmp"]
    assert not write_keywords(guess, into_photos=False).changed
    exiftool("-Subject-=Anna", "-HierarchicalSubject-=Anna", tmp_path / "a.jpg.xmp")
    assert keywords_of(photo) == {"dog"}


def test_the_files_of_the_last_release_are_taken_up_whole(tmp_path):
    """It wrote these, each with the owner's sea, the confirmed tree and the guess sky."""
    folder = shutil.copytree(RELEASED, tmp_path / "photos")
    (folder / "pair.CR2").write_bytes(b"raw")
    photos = [folder / name for name in ("inside.jpg", "beside.jpg", "pair.jpg")]
    assert all(keywords_of(photo) >= {"sea", "tree"} for photo in photos)
    assert labels(folder) == {photo.name: {"sea", "tree"} for photo in photos}
    if not shutil.which("exiftool"):
        pytest.skip("needs ExifTool")

    same = PhotoTags(["tree"], ["sky"])
    assert not write_keywords(dict.fromkeys(photos[:2], same), into_photos=False).changed
    write_keywords(dict.fromkeys(photos, PhotoTags(suggested=["dog"])), into_photos=True)
    assert all(keywords_of(photo) == {"sea", "tree", "dog"} for photo in photos)
    assert not any(b">sky<" in path.read_bytes() for path in folder.iterdir())


@needs_exiftool
def test_a_confirmed_keyword_says_nothing_of_other_photos_or_tags(tmp_path):
    for seed, (name, own) in enumerate({"a": ["sea"], "b": ["sky"], "c": [], "d": []}.items()):
        noise(seed).save(tmp_path / f"{name}.jpg", xmp=xmp(own).encode())
    today = {"a.jpg": PhotoTags([], ["sky"]), "c.jpg": PhotoTags(["dog"], ["sea"])}
    today["d.jpg"] = PhotoTags([], ["cat"])
    write_keywords({tmp_path / name: tags for name, tags in today.items()}, into_photos=False)

    def signs(**options):
        tags = tags_in(tmp_path, **options)
        assert tags.classes == ["dog", "sea", "sky"]
        return (np.where(tags.labels, 1, -1) * tags.known * tags.labeled[:, None]).tolist()

    assert signs() == [[0, 1, -1], [0, -1, 1], [1, 0, 0], [0, 0, 0]]
    assert signs(for_tagging=True)[0] == [0, 1, 0]


@pytest.fixture
def library(folder):
    """The first 28 of the 40 photos have their colours as keywords, in sidecars."""
    for number in range(28):
        Path(f"photos/{number}.png.xmp").write_text(xmp(MIXES[number % 4]))
    return Path("photos")


@needs_exiftool
def test_accepting_one_keyword_leaves_the_photos_others(library):
    line = "photos --tags-from keywords --views hues.onnx --write-keywords sidecars"
    tag(line)
    before = {photo: keywords_of(photo) for photo in library.glob("*.png")}
    assert before[library / "31.png"] == {"red", "blue"}
    Path("yes.csv").write_text("image,tag,present\n31.png,red,1\n")
    for _ in range(2):
        tag(f"{line} --verdicts yes.csv")
        assert {photo: keywords_of(photo) for photo in before} == before
    assert labels(library)["31.png"] == {"red"}

    Path("back.csv").write_text("image,tag,present\n31.png,red,\n")
    tag(f"{line} --verdicts back.csv")
    assert "31.png" not in labels(library)


def test_the_keywords_file_gives_labels_only_once_it_is_corrected(folder, capsys):
    tag(LEARN)
    again = "photos --tags predicted.keywords.csv --views hues.onnx --out again.csv"
    tag(again, 2)
    assert "its guesses would become labels" in capsys.readouterr().err
    file = Path("predicted.keywords.csv")
    file.write_text(file.read_text().replace("./0.png,red,red", "./0.png,blue,blue"))
    tag(again)


@needs_exiftool
def test_a_dataset_is_the_same_after_guesses(library):
    def extracted(name):
        with pytest.raises(SystemExit, match="0"):
            rmsl_data(f"extract photos --tags-from keywords --views hues.onnx --out {name}".split())
        with open_dataset(Path(name)) as data:
            return data.classes, data.labels.tolist(), data.labeled.tolist(), data.masks.known

    before = extracted("before.h5")
    guesses = PhotoTags(suggested=["giraffe", "red"])
    write_keywords(dict.fromkeys(library.glob("*[23].png"), guesses), into_photos=False)
    assert keywords_of(library / "33.png") == {"giraffe", "red"}
    assert extracted("after.h5") == before
