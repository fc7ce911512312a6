"""The rule that guards every output."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.utils import written
from rmsl_cli.utils.files import file_digest
from rmsl_cli.utils.written import LISTING, REPORT, Output

PLANS = Output("plan")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "new" / "mine.yaml"


def test_our_own_file_is_replaced_and_removed(file):
    PLANS.write_text(file, "one")
    PLANS.write_text(file, "two")
    assert file.read_text() == "two"
    PLANS.remove(file)
    assert not file.exists()


def test_a_users_file_is_replaced_only_with_overwrite(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("mine")
    with pytest.raises(InputError, match=r"mine\.yaml exists.*no record.*--overwrite"):
        PLANS.write_text(file, "ours")
    Output("plan", overwrite=True).remove(file)
    assert file.read_text() == "mine"

    Output("plan", overwrite=True).write_text(file, "ours")
    PLANS.write_text(file, "ours again")
    assert file.read_text() == "ours again"


def test_an_edit_is_seen_though_the_size_and_date_are_the_same(file):
    PLANS.write_text(file, "one")
    before = file.stat()
    file.write_text("two")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(InputError, match="changed after rmsl wrote it"):
        PLANS.check(file)
    PLANS.remove(file)
    assert file.read_text() == "two"


def test_a_large_file_is_known_without_being_read(file, monkeypatch):
    monkeypatch.setattr(written, "_LARGEST_HASHED", 2)
    monkeypatch.delattr(written.files, "file_digest")
    PLANS.write_text(file, "one")
    assert PLANS.ours([file]) == {file}
    os.utime(file, (0, 0))
    assert not PLANS.ours([file])


def test_one_kind_of_output_does_not_replace_another(file):
    Output("dataset").write_text(file, "data")
    with pytest.raises(InputError, match="as its plan"):
        PLANS.check(file)
    Output("plan", overwrite=True).write_text(file, "data")
    with pytest.raises(InputError, match="as its dataset"):
        Output("dataset").check(file)


def test_a_copy_of_the_folder_is_ours_too(file, tmp_path):
    PLANS.write_text(file, "one")
    copy = shutil.copytree(file.parent, tmp_path / "copy", copy_function=shutil.copy) / file.name
    assert PLANS.ours([copy]) == {copy}


def test_an_empty_file_may_be_written_but_no_link_or_folder(tmp_path):
    (tmp_path / "empty").touch()
    PLANS.write_text(tmp_path / "empty", "one")
    (tmp_path / "link").symlink_to("elsewhere")
    with pytest.raises(InputError, match="link exists"):
        PLANS.check(tmp_path / "link")
    with pytest.raises(InputError, match="is a folder"):
        Output("plan", overwrite=True).check(tmp_path)


def test_a_write_that_fails_does_not_make_the_users_file_ours(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("mine")
    with pytest.raises(KeyboardInterrupt), Output("plan", overwrite=True).writing(file):
        raise KeyboardInterrupt
    assert not PLANS.ours([file])


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 2, "kinds": 3}', "\0"])
def test_with_a_damaged_list_nothing_is_ours(file, text):
    PLANS.write_text(file, "one")
    (file.parent / LISTING).write_text(text)
    assert not PLANS.ours([file])


def test_the_list_of_a_released_report_is_read_and_kept(tmp_path):
    table = tmp_path / "summary.tex"
    table.write_text("table")
    listing = {"format_version": 1, "files": {table.name: file_digest(table)}}
    (tmp_path / LISTING).write_text(json.dumps(listing))
    PLANS.write_text(tmp_path / "mine.yaml", "one")
    assert Output(REPORT).ours([table]) == {table}


def test_writers_in_one_folder_keep_each_others_entries(tmp_path):
    paths = [tmp_path / f"{number}.yaml" for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda path: PLANS.write_text(path, "one"), paths))
    assert PLANS.ours(paths) == set(paths)


def test_a_model_is_not_saved_over_a_users_file(tmp_path):
    ridge = rmsl.estimator("ridge").fit([[[0.0], [1.0]]], [[1, -1], [-1, 1]])
    model = rmsl.Model(ridge, {}, ["sand", "sea"])
    photo = tmp_path / "a.jpg"
    photo.write_text("mine")
    with pytest.raises(InputError, match="overwrite=True"):
        model.save(photo)
    assert photo.read_text() == "mine"
    model.save(photo, overwrite=True)
    model.save(photo)
    assert rmsl.load_model(photo).classes == ["sand", "sea"]
