"""A method is known by its folder, and a pack takes only the files that the method names."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from rmsl_cli.runner.outside.mentions import Mentions
from tests.experiment.test_pack import move_to_another_machine
from tests.runner.outside.programs import RIDGE, write_program

FILES = ["{data}", "{split}", "{scores}"]
PYTHON = sys.executable


def write(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def ridge(alpha):
    return RIDGE.replace("sys.argv[1:5]", f"*sys.argv[1:4], {alpha}")


def found(arguments, whole_subfolders=True):
    mentions = Mentions(Path.cwd(), whole_subfolders)
    mentions.follow_arguments(arguments)
    return set(mentions.found)


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        (["sh", "run.sh"], {"run.sh": 'python t.py "$@" # see notes.txt', "t.py": ""}),
        (["sh", "run.sh"], {"run.sh": "python $(dirname $0)/t.py", "t.py": "import a", "a.py": ""}),
        (["sh", "run.sh"], {"run.sh": 'python "${HERE}/t.py" >$1.txt', "t.py": ""}),
        (["sh", "run.sh"], {"run.sh": ". ./.env; python 'my t.py'", "my t.py": ""}),
        (["sh", "run.sh"], {"run.sh": "cd src && python t.py", "src/t.py": ""}),
        (["sh", "-c", "python -m a.b {data}"], {"a/__init__.py": "", "a/b.py": ""}),
        (["./go"], {"go": "#!/usr/bin/env python\nimport a", "a.py": ""}),
        (["python", "tool"], {"tool/__main__.py": "import a", "tool/a.py": ""}),
        (["python", "."], {"__main__.py": "'Read notes.txt.'\nimport a", "a.py": ""}),
        (["octave", "--eval", "fit(1)"], {"fit.m": "y = solve(x); % notes.txt", "solve.m": ""}),
        (["python", "t.py"], {"t.py": "load(f'w{k}.npy', f'{k}.txt')", "w1.npy": "", "w2.npy": ""}),
        (["python", "t.py"], {"t.py": "sys.path.append('src')\nimport a", "src/a.py": ""}),
        (["python", "t.py", "--c=c.yaml"], {"t.py": "", "c.yaml": "start: w.npy", "w.npy": ""}),
    ],
)
def test_the_files_that_a_command_leads_to(arguments, files):
    write(files | {"notes.txt": "", ".env": "", "unused.py": "", "data/toy.h5": ""})
    assert found(arguments, whole_subfolders=False) == files.keys()


def test_an_environment_in_the_folder_hides_only_its_own_files():
    write({"pyvenv.cfg": "", "bin/python": "", "lib/site.py": "", "t.py": "'lib'"})
    assert found(["bin/python", "t.py"]) == {"t.py"}


def test_links_that_lead_in_a_circle_end():
    write({"run.sh": "cd again; sh again/run.sh"})
    os.symlink(".", "again")
    assert "run.sh" in found(["sh", "run.sh"]) and len(found(["sh", "run.sh"])) < 10


def behind_a_script(folder, alpha):
    write({"run.sh": f'{PYTHON} t.py "$@"', "t.py": ridge(alpha)}, folder)
    return ["sh", "run.sh", *FILES]


def inside_an_argument(folder, alpha):
    write({"t.py": ridge(alpha)}, folder)
    return ["sh", "-c", f"{PYTHON} t.py {' '.join(FILES)}"]


def as_a_folder(folder, alpha):
    write({"tool/__main__.py": "import t", "tool/t.py": ridge(alpha)}, folder)
    return [PYTHON, "tool", *FILES]


def beside_a_links_target(folder, alpha):
    write({"far/main.py": "import t", "far/t.py": ridge(alpha)}, folder.parent)
    if not (folder / "main.py").exists():
        (folder / "main.py").symlink_to("../far/main.py")
    return [PYTHON, "main.py", *FILES]


def in_an_environment(folder, alpha):
    write({"pyvenv.cfg": "", "t.py": ridge(alpha)}, folder)
    return [PYTHON, "t.py", *FILES]


def under_a_name_that_is_worked_out(folder, alpha):
    write({"main.py": "exec(open('txt.t'[::-1]).read())", "t.txt": ridge(alpha)}, folder)
    return [PYTHON, "main.py", *FILES]


def program(name, layout, alpha):
    folder = Path(name, "method")
    folder.mkdir(parents=True, exist_ok=True)
    config = {"method": "command", "run": layout(folder, alpha)}
    write({f"{name}.yaml": yaml.safe_dump(config)}, folder)
    return "--config-dir", name


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout",
    [
        behind_a_script,
        inside_an_argument,
        as_a_folder,
        beside_a_links_target,
        in_an_environment,
        under_a_name_that_is_worked_out,
    ],
)
def test_each_program_gets_its_own_result(run, toy, layout):
    right = run(toy, "-m", "method=ridge", "method.alpha=1,1000", "seeds=1").column("map")
    assert right[0] != right[1]
    both = (*program("a", layout, 1), *program("b", layout, 1000), toy, "methods=[a,b]", "seeds=1")
    assert run(*both).column("map") == right
    program("a", layout, 1000)
    assert run(*both, "save=[pack]", "out=pack", "methods=[a]").column("map") == right[1:]

    pack = move_to_another_machine()
    assert run(*pack).ran == 0
    is_whole = layout is not under_a_name_that_is_worked_out
    assert run(*pack, "seeds=2").column("status") == ["ok", "ok" if is_whole else "failed"]


@pytest.mark.slow
def test_a_command_without_a_config_sees_its_code_and_packs_no_more(run, toy):
    command = f"method.run=[{','.join(behind_a_script('.', 1))}]"
    arguments = (toy, "method=command", command, "seeds=1")
    first = run(*arguments).column("map")
    write({"notes.txt": "private"})
    assert run(*arguments).ran == 0
    behind_a_script(".", 1000)
    assert run(*arguments, "save=[pack]", "out=pack").column("map") != first
    assert {file.name for file in Path("pack/files").iterdir()} == {"run.sh", "t.py"}
    assert run(*move_to_another_machine()).ran == 0


CHECKPOINTS = "open('last.pt', 'w').write(sys.argv[3]); open(f'{os.getpid()}.txt', 'w')\n"


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_what_a_program_writes_in_its_folder_is_no_input(run, toy, jobs):
    arguments = (*write_program(RIDGE + CHECKPOINTS), toy, "method=theirs", "seeds=2")
    first = run(*arguments, f"jobs={jobs}")
    assert first.ran == 2 and "warning" not in first.err
    assert run(*arguments, "save=[pack]", "out=pack").ran == 0
    assert sorted(os.listdir("pack/method")) == ["theirs.yaml", "theirs_train.py"]

    # From now on it is the user's file, which the program may read.
    write({"mine/method/last.pt": "edited"})
    edited = run(*arguments, "seeds=1", "save=[scores]")
    assert edited.ran == 1 and "last.pt changed while the program ran" in edited.err
    assert edited.file("scores_file").is_file()
    os.remove("mine/method/last.pt")
    assert run(*arguments).ran == 0


CLASS = """
from pathlib import Path

from rmsl_cli.methods.ridge import Ridge


class Mine(Ridge):
    def _fit(self, views, Y):
        float((Path(__file__).parent / "tables" / "a.txt").read_text())
        super()._fit(views, Y)
"""


@pytest.mark.slow
def test_a_pack_holds_only_what_was_used_and_says_what(run, toy):
    mine = write_program(files=["src"])
    shutil.copy("toy.h5", "toy2.h5")
    used = {
        "method/own.py": CLASS,
        "method/own.yaml": "label: Own",
        "method/tables/a.txt": "1",
        "method/src/a.txt": "",
        "dataset/birds.yaml": "defaults: [base]\nname: birds",
        "dataset/base.yaml": "path: toy.h5",
    }
    private = ["method/.env", "method/notes.md", "method/src/.env", "method/drafts/a.txt"]
    unused = {"dataset/secret.yaml": "path: toy2.h5", "experiment/next.yaml": "exhibits: {}"}
    write(used | unused | dict.fromkeys(private, "private"), "mine")
    done = run(*mine, "dataset=birds", "methods=[own,theirs]", "seeds=1", "save=[pack]", "out=pack")

    packed = {str(file.relative_to("pack")) for file in Path("pack").glob("[mde]*/**/*.*")}
    assert packed == {*used, "method/theirs.yaml", "method/theirs_train.py"}
    assert all(name in done.out for name in packed)
    assert all(f"mine/{name}" in done.err for name in private)
    texts = b"".join(file.read_bytes() for file in Path("pack").rglob("*") if file.is_file())
    assert b"private" not in texts and b"notes.md" not in texts

    pack = move_to_another_machine()
    assert run(*pack).ran == 0
    write({"received/method/added.txt": ""})
    assert run(*pack).ran == 2
