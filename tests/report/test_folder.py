"""Adding a pack's files to an output folder that may hold earlier ones, or the user's."""

import os

import pytest

from rmsl_cli.errors import InputError
from rmsl_cli.report.files.pack_manifest import MANIFEST, Manifest
from rmsl_cli.report.results import Results
from rmsl_cli.utils.written import LISTING


def pack(out, files):
    Results([], [], packed=files).report(out)


def manifest(*files):
    return Manifest("code", [], list(files)).to_json().encode()


def test_a_refused_pack_changes_no_file_so_that_a_later_one_succeeds(tmp_path):
    pack(tmp_path, {"a.py": b"1", "b.py": b"1"})
    (tmp_path / "b.py").write_text("edited")
    with pytest.raises(InputError, match=r"b\.py was changed"):
        pack(tmp_path, {"a.py": b"2", "b.py": b"2"})
    assert (tmp_path / "a.py").read_text() == "1" and (tmp_path / "b.py").read_text() == "edited"
    (tmp_path / "b.py").unlink()
    pack(tmp_path, {"a.py": b"3", "b.py": b"3"})
    assert (tmp_path / "a.py").read_text() == "3"


def test_a_program_that_was_made_executable_becomes_so_in_the_pack(tmp_path):
    program, out = tmp_path / "train.sh", tmp_path / "out"
    program.write_text("#!/bin/sh\n")
    pack(out, {"train.sh": program})
    program.chmod(0o755)
    pack(out, {"train.sh": program})
    assert os.access(out / "train.sh", os.X_OK)


def test_overwrite_takes_over_the_files_that_it_need_not_write(tmp_path):
    pack(tmp_path, {"a.py": b"1"})
    (tmp_path / LISTING).unlink()
    Results([], [], packed={"a.py": b"1"}).report(tmp_path, overwrite=True)
    pack(tmp_path, {"a.py": b"2"})
    assert (tmp_path / "a.py").read_text() == "2"


def test_another_programs_pack_json_is_never_replaced(tmp_path):
    (tmp_path / MANIFEST).write_text('{"name": "theirs"}')
    with pytest.raises(InputError, match="no record of writing it"):
        pack(tmp_path, {MANIFEST: manifest()})


def test_a_users_file_with_the_same_content_is_never_removed(tmp_path):
    (tmp_path / "a.py").write_text("1")
    pack(tmp_path, {"a.py": b"1", "b.py": b"1"})
    pack(tmp_path, {})
    assert (tmp_path / "a.py").exists() and not (tmp_path / "b.py").exists()
