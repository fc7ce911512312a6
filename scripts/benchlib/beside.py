"""Running a benchmark on a commit and on this checkout in turns, and comparing their figures."""

import compileall
import subprocess
import sys
import tempfile
from pathlib import Path

from benchlib import figures
from benchlib.figures import Figure, written
from benchlib.settings import CHECKOUT


def check_out(commit: str, folder: Path) -> None:
    """Clone the repository as it was at the commit. Its own files and branches are not touched."""
    naming = ["git", "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}"]
    found = subprocess.run(naming, cwd=CHECKOUT, capture_output=True, text=True)
    if found.returncode:
        sys.exit(f"--beside: {CHECKOUT} has no commit {commit}. `git log` lists those that it has.")
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", found.stdout.strip()], cwd=folder, check=True)


def figures_of(tree: Path, suite: Path, words: list[str]) -> list[Figure] | None:
    """What a benchmark in the checkout `suite` finds for the package in `tree`, unless it fails."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "figures.json")
        script = suite / "scripts/bench.py"
        subprocess.run([sys.executable, script, *words, "--tree", tree, "--save", saved])
        return figures.load(saved) if saved.exists() else None


def take_turn(title: str, tree: Path, name: str, words: list[str]) -> list[Figure]:
    print(f"\n== {title}", flush=True)
    found = figures_of(tree, CHECKOUT, [name, *words])
    # A benchmark that reaches into the package may need names that the commit lacks.
    if found is None and tree != CHECKOUT and (tree / f"scripts/benchmarks/{name}.py").exists():
        print(f"\n== {title}, with its own version of the benchmark", flush=True)
        found = figures_of(tree, tree, [name, *words])
    if found is None:
        sys.exit(f"{name} does not run on {title}; the cause is above.")
    return found


def table(commit: str, theirs: list[Figure], ours: list[Figure]) -> str:
    """Markdown with a row for each number that both have."""
    before, after = (
        {
            name: number
            for figure in side
            if figure.agrees_within is None
            for name, number in figure.numbers().items()
        }
        for side in (theirs, ours)
    )
    lines = [f"| Figure | {commit} | This checkout | Ratio |", "|---|--:|--:|--:|"]
    for name, number in after.items():
        if name in before:
            ratio = f"{number / before[name]:.2f}" if before[name] else ""
            lines.append(f"| {name} | {written(before[name])} | {written(number)} | {ratio} |")
    return "\n".join(lines)


def differences(theirs: list[Figure], ours: list[Figure]) -> list[Figure]:
    """The largest difference in each figure on which both sides must agree."""
    before = {name: number for figure in theirs for name, number in figure.numbers().items()}
    found = []
    for figure in ours:
        numbers = figure.numbers()
        gaps = {name: abs(numbers[name] - before[name]) for name in numbers.keys() & before.keys()}
        if figure.agrees_within is not None and gaps:
            name = max(sorted(gaps), key=gaps.get)
            title = f"largest difference ({name})"
            found.append(Figure(title, gaps[name], at_most=figure.agrees_within))
    return found


def compare(commit: str, name: str, words: list[str], n_turns: int) -> list[Figure]:
    """Print the means of both sides, and return this checkout's."""
    with tempfile.TemporaryDirectory(prefix="rmsl-commit-") as folder:
        check_out(commit, Path(folder))
        trees = {commit: Path(folder), "this checkout": CHECKOUT}
        turns = {title: [] for title in trees}
        for tree in trees.values():
            # Otherwise the fresh clone alone would pay for compiling.
            compileall.compile_dir(tree / "rmsl_cli", quiet=1)
        for _ in range(n_turns):
            for title, tree in trees.items():
                turns[title].append(take_turn(title, tree, name, words))
    theirs, ours = (
        [figures.mean_of(same) for same in zip(*side, strict=True)] for side in turns.values()
    )
    largest = differences(theirs, ours)
    print("", table(commit, theirs, ours), *largest, sep="\n")
    return [*ours, *largest]
