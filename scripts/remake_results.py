"""Bring the folders under results/ up to today's build.

    python scripts/remake_results.py                        # every outdated folder, no training
    python scripts/remake_results.py --train results/corel5k/table1 -- jobs=4

Without --train, a folder that still has its results.json is written again in full. Any other keeps
its numbers, marks, figures and notes: its report.html is set with today's templates, and its LaTeX
gets plain labels. Nothing is rebuilt from results.csv, which would lose the tests and the curves.

With --train, each folder's tuned.yaml, or else its run.yaml, is run again into the folder. That
needs its datasets in data/. Words after -- go to rmsl-run, and 'chosen=[]' repeats a search too.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from earlier_page import set_anew

from rmsl_cli import load_results
from rmsl_cli.report.files.html_report import page_build

ROOT = Path(__file__).resolve().parents[1]
# Earlier builds put the folder's name before the exhibit's, and a hash after it.
_HASHED_LABEL = re.compile(r"\\label\{(tab|fig):[^}]*-[0-9a-f]{6}(?:-(\d+))?\}")


def committed_folders() -> list[Path]:
    listed = subprocess.check_output(
        ["git", "ls-files", "results/*/results.csv"], cwd=ROOT, text=True
    )
    return [(ROOT / line).parent for line in listed.splitlines()]


def is_outdated(folder: Path) -> bool:
    """Whether the folder's page or one of its labels comes from an earlier build."""
    page = folder / "report.html"
    if page.is_file() and page_build() not in page.read_text("utf-8"):
        return True
    return any(_HASHED_LABEL.search(file.read_text("utf-8")) for file in folder.glob("*.tex"))


def rebuild(folder: Path) -> str:
    """Bring a folder up to date without training, and say how."""
    if (folder / "results.json").is_file():
        load_results(folder).report(folder)
        return "written again from results.json"
    page = folder / "report.html"
    if page.is_file():
        page.write_text(set_anew(folder), "utf-8")
    for file in folder.glob("*.tex"):
        _make_labels_plain(file)
    return "set anew, with the original run's content"


def _make_labels_plain(file: Path) -> None:
    def plain(label: re.Match[str]) -> str:
        return rf"\label{{{':'.join(filter(None, [label[1], file.stem, label[2]]))}}}"

    file.write_text(_HASHED_LABEL.sub(plain, file.read_text("utf-8")), "utf-8")


def train(folder: Path, words: list[str]) -> str:
    """Run the folder's own config into it."""
    from rmsl_cli.cli.run import main as run

    name = "tuned" if (folder / "tuned.yaml").is_file() else "run"
    config = ["--config-dir", str(folder), "--config-name", name]
    try:
        run([*config, f"out='{folder}'", "overwrite=true", *words])
    except SystemExit as ended:
        if ended.code:
            raise
    return f"run again from {name}.yaml"


def main(argv: list[str]) -> None:
    own, words = argv, []
    if "--" in argv:
        own, words = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path, help="by default, all outdated ones")
    parser.add_argument("--train", action="store_true", help="run the named folders again")
    args = parser.parse_args(own)
    if args.train and not args.folders:
        parser.error("name the folders to train; some take an hour")
    if words and not args.train:
        parser.error("words for rmsl-run need --train")
    for folder in args.folders:
        if not (folder / "results.csv").is_file():
            parser.error(f"{folder} is no output folder: it has no results.csv")
    for folder in args.folders or filter(is_outdated, committed_folders()):
        print(f"{folder}: {train(folder, words) if args.train else rebuild(folder)}")


if __name__ == "__main__":
    main(sys.argv[1:])
