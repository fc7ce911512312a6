"""Keywords in files that Exiv2 made, read back with Exiv2: digiKam's and darktable's library."""

import shutil
import subprocess

import pytest

from rmsl_cli.tagging.keyword_edits import PhotoTags
from rmsl_cli.tagging.keyword_files import write_keywords
from tests.features.samples import noise
from tests.tagging.libraries import keywords_of, labels

pytestmark = pytest.mark.skipif(
    not (shutil.which("exiftool") and shutil.which("exiv2")), reason="needs ExifTool and Exiv2"
)
NO_KEYWORDS = [
    "set Exif.Image.Artist The owner",
    "set Iptc.Application2.Caption At the sea",
    'set Xmp.dc.title lang="x-default" A day & a night',
    "set Xmp.xmp.Rating 4",
    "set Xmp.MicrosoftPhoto.Rating 75",
    "set Xmp.digiKam.PickLabel 3",
]
LISTS = {
    "Xmp.digiKam.TagsList": ("XmpSeq", "/"),
    "Xmp.MicrosoftPhoto.LastKeywordXMP": ("XmpBag", "/"),
    "Xmp.lr.hierarchicalSubject": ("XmpBag", "|"),
    "Xmp.mediapro.CatalogSets": ("XmpBag", "|"),
}
CATEGORIES, XP_KEYWORDS = "Xmp.acdsee.categories", "Exif.Image.XPKeywords"
KEYWORD_KEYS = (*LISTS, CATEGORIES, XP_KEYWORDS, "Xmp.dc.subject", "Iptc.Application2.Keywords")
EMPTY_XMP = (
    '<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/></x:xmpmeta><?xpacket end="w"?>'
)


def exiv2(path, commands):
    if not path.exists():
        path.write_text(EMPTY_XMP)
    subprocess.run(["exiv2", *(f"-M{command}" for command in commands), path], check=True)


def read(path):
    """Each key's values as Exiv2 prints them. Exiv2 must have nothing to complain of."""
    done = subprocess.run(["exiv2", "-b", "-Pkt", path], capture_output=True, text=True)
    assert not done.stderr
    found = {}
    for line in done.stdout.splitlines():
        key, _, value = line.partition(" ")
        found[key] = ", ".join(filter(None, [found.get(key), value.strip()]))
    return found


def all_but_keywords(path):
    ignored = (*KEYWORD_KEYS, "Xmp.rmsl.", "Exif.Image.StripOffsets")
    # IPTC demands these, and Exiv2 leaves them out.
    ignored += ("Iptc.Application2.RecordVersion", "Iptc.Envelope.ModelVersion")
    # A TIFF keeps its XMP and IPTC in these.
    ignored += ("Exif.Image.XMLPacket", "Exif.Image.IPTCNAA", "Exif.Image.ImageResources")
    return {key: value for key, value in read(path).items() if not key.startswith(ignored)}


def set_categories(paths):
    def branch(top, *below):
        inner = branch(*below) if below else ""
        return f'<Category Assigned="{int(not below)}">{top}{inner}</Category>'

    branches = "".join(branch(*path.split("|")) for path in paths)
    return f"set {CATEGORIES} XmpText <Categories>{branches}</Categories>"


def set_xp_keywords(words):
    stored = f"{';'.join(words)}\0".encode("utf-16-le")
    return f"set {XP_KEYWORDS} Byte {' '.join(map(str, stored))}"


def save_as_digikam(path, keywords):
    """Replace the keywords in every field that digiKam fills."""
    commands = [f"del {key}" for key in KEYWORD_KEYS] + [set_categories(keywords)]
    words = [keyword.rpartition("|")[2] for keyword in keywords]
    for key, (kind, separator) in LISTS.items():
        commands += [f"set {key} {kind} {each.replace('|', separator)}" for each in keywords]
    commands += [f"set Xmp.dc.subject XmpBag {word}" for word in words]
    if path.suffix != ".xmp":
        commands += ["set Iptc.Envelope.CharacterSet \x1b%G", set_xp_keywords(words)]
        commands += [f"add Iptc.Application2.Keywords {word}" for word in words]
    exiv2(path, commands)


def write(photo, into_photos, **tags):
    assert not write_keywords({photo: PhotoTags(**tags)}, into_photos).failed


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.webp", "a.png", "a.jpg.xmp"])
def test_keywords_come_and_go_and_nothing_else_changes(tmp_path, name):
    photo, file = tmp_path / name.removesuffix(".xmp"), tmp_path / name
    noise(0).save(photo)
    own, guesses = ["Tom & Jerry", "Orte|Köln"], ["Salem, Oregon", "Animals|猫"]
    exiv2(file, NO_KEYWORDS)
    save_as_digikam(file, own)
    before, others = read(file), all_but_keywords(file)
    assert keywords_of(photo) == set(own)

    write(photo, file == photo, suggested=guesses)
    after = read(file)
    for key, (_, separator) in LISTS.items():
        assert after[key] == ", ".join(own + guesses).replace("|", separator)
    assert after["Xmp.dc.subject"] == "Tom & Jerry, Köln, Salem, Oregon, 猫"
    assert all_but_keywords(file) == others
    assert b"ns.microsoft.com/photo/1.0/" in file.read_bytes()

    # digiKam takes the guesses up, and saves them in more fields. They are still only guesses.
    save_as_digikam(file, own + guesses)
    assert labels(tmp_path) == {photo.name: set(own)}
    write(photo, file == photo)
    assert keywords_of(photo) == set(own) and all_but_keywords(file) == others
    assert list(map(read(file).get, KEYWORD_KEYS)) == list(map(before.get, KEYWORD_KEYS))


def test_a_guess_that_darktable_has_cut_at_its_comma_is_no_label(tmp_path):
    photo = tmp_path / "a.jpg"
    noise(0).save(photo)
    write(photo, False, suggested=["Salem, Oregon"])
    save_as_digikam(tmp_path / "a.jpg.xmp", ["Anna", "Salem", "darktable|changed"])
    assert labels(tmp_path) == {"a.jpg": {"Anna"}}


def test_a_new_sidecar_has_the_fields_that_digikam_reads_first(tmp_path):
    photo = tmp_path / "a.jpg"
    noise(0).save(photo)
    save_as_digikam(photo, ["Places|sea"])
    write(photo, False, suggested=["dog"])
    sidecar = read(tmp_path / "a.jpg.xmp")
    for key, (_, separator) in LISTS.items():
        assert sidecar[key] == f"Places{separator}sea, dog"


def test_a_new_sidecar_does_not_hide_the_photos_rating_caption_or_faces(tmp_path):
    photo = tmp_path / "100%d.jpg"
    noise(0).save(photo)
    face = "Xmp.mwg-rs.Regions/mwg-rs:RegionList"
    commands = ["set Xmp.mwg-rs.Regions XmpText type=Struct", f"set {face} XmpText type=Bag"]
    commands += [f"set {face}[1]/mwg-rs:Name Zoë", "set Xmp.crs.Exposure 1"]
    exiv2(photo, [*NO_KEYWORDS, *commands, "set Xmp.photoshop.DateCreated 2020-01-02"])
    write(photo, False, suggested=["dog"])
    sidecar = read(tmp_path / "100%d.jpg.xmp")
    assert sidecar["Xmp.xmp.Rating"] == "4" and sidecar["Xmp.digiKam.PickLabel"] == "3"
    assert sidecar["Xmp.dc.title"] == 'lang="x-default" A day & a night'
    assert sidecar["Xmp.dc.description"] == 'lang="x-default" At the sea'
    assert sidecar["Xmp.dc.creator"] == "The owner" and sidecar[f"{face}[1]/mwg-rs:Name"] == "Zoë"
    assert not {"Xmp.crs.Exposure", "Xmp.photoshop.DateCreated"} & sidecar.keys()


@pytest.mark.parametrize("into_photos", [True, False])
@pytest.mark.parametrize(
    "commands",
    [
        [set_xp_keywords(["sea", "Мурка"])],
        [set_categories(["sea", "Мурка"])],
        ["set Xmp.acdsee.keywords XmpBag sea", "set Xmp.acdsee.keywords Мурка"],
        ["set Xmp.mediapro.CatalogSets sea", "set Xmp.mediapro.CatalogSets Мурка"],
    ],
    ids=["XPKeywords", "ACDSee's categories", "ACDSee's keywords", "Media Pro"],
)
def test_keywords_in_a_rarer_field_are_read_and_stay_in_sight(tmp_path, commands, into_photos):
    photo = tmp_path / "a.jpg"
    noise(0).save(photo)
    exiv2(photo, commands)
    assert labels(tmp_path) == {"a.jpg": {"sea", "Мурка"}}
    write(photo, into_photos, suggested=["dog"])
    written = read(photo if into_photos else tmp_path / "a.jpg.xmp")
    assert written["Xmp.dc.subject"] == written["Xmp.lr.hierarchicalSubject"] == "sea, Мурка, dog"
    assert labels(tmp_path) == {"a.jpg": {"sea", "Мурка"}}
