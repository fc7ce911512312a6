"""Small archives that are laid out as the real downloads, with each benchmark's number of classes.

Everywhere, an image has the classes whose numbers are even if its own is, and otherwise the odd.
"""

import io
import json
import tarfile
import zipfile

import numpy as np

from rmsl_cli.data.benchmarks import BENCHMARKS
from rmsl_cli.importing.benchmarks import voc
from rmsl_cli.importing.benchmarks.mirflickr import CONCEPTS
from tests.features.samples import file_bytes, painted

INRIA_VIEWS = [
    "Gist.fvec",
    *(
        f"{name}{layout}.{suffix}"
        for suffix, names in (
            ("hvecs", ("DenseHue", "DenseSift", "HarrisHue", "HarrisSift")),
            ("hvecs32", ("Hsv", "Lab", "Rgb")),
        )
        for name in names
        for layout in ("", "V3H1")
    ),
]
# The types of a row's length and of its values.
VECTOR_TYPES = {"hvecs": ("<u2", "<u2"), "hvecs32": ("<u4", "<u4"), "fvec": ("<u4", "<f4")}


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


def photo(number):
    """An even photo is blue, and an odd one red. Each has noise of its own."""
    return file_bytes(painted([["blue", "red"][number % 2]], number), "JPEG")


def class_names(name):
    typical = BENCHMARKS[name].typical_classes
    return [*typical, *(f"word{n}" for n in range(len(typical), BENCHMARKS[name].n_classes))]


def mirflickr_files(n_photos=60):
    numbers = range(1, n_photos + 1)
    photos = {"mirflickr/doc/README.txt": "MIRFLICKR-25000"}
    for number in numbers:
        photos[f"mirflickr/im{number}.jpg"] = photo(number)
        photos[f"mirflickr/meta/tags/tags{number}.txt"] = "explore\r\n"
    labels = {"README.txt": "annotations", "flower_r1.txt": "1\r\n"}
    for column, concept in enumerate(CONCEPTS):
        labels[f"{concept}.txt"] = "".join(f"{n}\r\n" for n in numbers if n % 2 == column % 2)
    return {"mirflickr25k.zip": zipped(photos), "mirflickr25k_annotations_v080.zip": zipped(labels)}


def nuswide_files(as_published=False):
    """The copies that are asked for first, or else the archives of the dataset's authors."""
    concepts = class_names("nuswide")
    parts = {"Train": range(30), "Test": range(30, 50), "": range(50)}
    labels, lists = {}, {}
    for part, rows in parts.items():
        lists[f"{part}Imagelist.txt"] = "".join(f"actor\\{row:04}_{row}.jpg\r\n" for row in rows)
        for column, concept in enumerate(concepts):
            name = f"AllLabels/Labels_{concept}.txt"
            if part:
                name = f"TrainTestLabels/Labels_{concept}_{part}.txt"
            labels[name] = "".join(f"{int(row % 2 == column % 2)}\n" for row in rows)
    photos = {f"images/{row:04}_{row}.jpg": photo(row) for row in parts[""]}
    files = {"nuswide.zip": zipped(photos | {"database_img.txt": "images/0000_0.jpg\n"})}
    if as_published:
        members = {f"Groundtruth/{name}": text for name, text in labels.items()}
        members["ConceptsList/Concepts81.txt"] = "\r\n".join(concepts)
        return files | {"NUS-WIDE.zip": zipped(members), "ImageList.zip": zipped(lists)}
    del lists["Imagelist.txt"]
    files["Groundtruth.zip"] = zipped(labels)
    return files | {name: text.encode() for name, text in lists.items()}


def iaprtc12_files():
    """Kaggle's archive, which holds the tree twice. Two rare labels do not make the first 40."""
    words = [*class_names("iaprtc12"), "zebra", ""]
    tree = {"wlist.txt": "\n".join(f"{n}\t{word}" for n, word in enumerate(words, 1))}
    # The importer lets the photos alternate between training and test, so pairs share a parity.
    numbers = [4 * (row // 2) + 2 * (row % 2) + (row // 2) % 2 for row in range(50)]
    for folder, in_folder in (("00", numbers[:20]), ("01", numbers[20:])):
        regions = [f"{in_folder[0]}\t99\t{label}\n" for label in (41, 42)]
        for number in in_folder:
            labels = range(1 + number % 2, 41, 2)
            regions += [f"{number}\t{region}\t{label}\n" for region, label in enumerate(labels, 1)]
            tree[f"saiapr_tc-12/{folder}/images/{number}.jpg"] = photo(number)
            tree[f"saiapr_tc-12/{folder}/segmented_images/{number}.jpg"] = photo(0)
        tree[f"saiapr_tc-12/{folder}/labels.txt"] = "".join(regions)
        tree[f"saiapr_tc-12/{folder}/features.txt"] = "0\t1\t0.5\t1\n"
    members = {"saiaprtc12ok/matlab/matlab/training.mat": b"MATLAB 5.0"}
    for root in ("saiaprtc12ok/benchmark", "benchmark"):
        members |= {f"{root}/{name}": content for name, content in tree.items()}
    return {"iapr-tc12.zip": zipped(members)}


def inria_files(name):
    """INRIA's archive, which has its files at the top."""
    stem, words, rng = name.removesuffix("-inria"), class_names(name), np.random.default_rng(0)
    members = {"dictionary.txt": "\n".join(words).encode()}
    for part, n_rows in (("train", 80), ("test", 20)):
        parity = np.arange(n_rows)[:, None] % 2
        members[f"{part}_list.txt"] = "".join(f"{part}/{row}\n" for row in range(n_rows)).encode()
        members[f"{part}_annot.hvecs"] = vectors(np.arange(len(words)) % 2 == parity, "hvecs")
        for view in INRIA_VIEWS:
            counts = rng.poisson(20 + 60 * (np.arange(12) % 2 == parity))
            members[f"{part}_{view}"] = vectors(counts, view.partition(".")[2])
    members = {f"{stem}_{member}": content for member, content in members.items()}
    return {f"{stem}.20091111.tar.bz2": tarred(members, "w:bz2")}


def voc_tree(year, parts):
    """The files of some parts, each a range of photos. Photo 1's aeroplane is difficult."""
    root, tree = f"VOCdevkit/VOC{year}", {}
    for part, numbers in parts.items():
        names = {n: f"{n:06}" if year == 2007 else f"2008_{n:06}" for n in numbers}
        tree |= {f"{root}/JPEGImages/{name}.jpg": photo(n) for n, name in names.items()}
        tree[f"{root}/ImageSets/Main/{part}.txt"] = "\n".join(names.values()).encode()
        for column, label in enumerate(voc.CLASSES):
            marks = {n: 1 if n % 2 == column % 2 else -1 for n in numbers}
            marks |= {1: 0} if column == 0 else {}
            lines = (f"{name} {marks[n]:2}\n" for n, name in names.items())
            tree[f"{root}/ImageSets/Main/{label}_{part}.txt"] = "".join(lines).encode()
    return tree


def voc_files(name):
    trainval = {"train": range(16), "val": range(16, 30), "trainval": range(30)}
    if name == "voc2012":
        return {"VOCtrainval_11-May-2012.tar": tarred(voc_tree(2012, trainval))}
    return {
        "VOCtrainval_06-Nov-2007.tar": tarred(voc_tree(2007, trainval)),
        "VOCtest_06-Nov-2007.tar": tarred(voc_tree(2007, {"test": range(30, 50)})),
    }


def coco_files(name):
    """Photos 0 and 30 show no object. The archive of labels also has captions and key points."""
    year, files, labels = name.removeprefix("coco"), {}, {}
    categories = [{"id": 2 * n + 1, "name": f"thing {n:02}"} for n in range(80)]
    for part, numbers in (("train", range(30)), ("val", range(30, 50))):
        prefix = f"COCO_{part}2014_" if year == "2014" else ""
        names = {n: f"{prefix}{n:012}.jpg" for n in numbers}
        photos = {f"{part}{year}/{file}": photo(n) for n, file in names.items()}
        files[f"{part}{year}.zip"] = zipped(photos)
        images = [{"id": n, "file_name": file} for n, file in names.items()]
        objects = [
            {"image_id": n, "category_id": each["id"], "iscrowd": int(n == 3)}
            for n in numbers[1:]
            for each in categories[n % 2 :: 2]
        ]
        content = {"images": images, "annotations": objects, "categories": categories}
        labels[f"annotations/instances_{part}{year}.json"] = json.dumps(content)
        for other in ("captions", "person_keypoints"):
            labels[f"annotations/{other}_{part}{year}.json"] = json.dumps({"images": images})
    return files | {f"annotations_trainval{year}.zip": zipped(labels)}


def vectors(matrix, suffix):
    length_type, value_type = VECTOR_TYPES[suffix]
    length = np.array(matrix.shape[1], length_type).tobytes()
    return b"".join(length + row.astype(value_type).tobytes() for row in matrix)
