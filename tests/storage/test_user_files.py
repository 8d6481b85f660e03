"""Models that users put in the cache of an earlier release move to the data folder."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from evocoref.frontends import load_parser
from evocoref.storage.folders import data_dir, move_user_files, user_file
from evocoref_es.parsing import PARSING
from evocoref_neural.encoder.files import FILES, encoder_folder

MODELS = ["udpipe/es.udpipe", *(f"encoders/tiny/{name}" for name in FILES)]


@pytest.fixture(autouse=True)
def cache(own_cache):
    for name in MODELS:
        (own_cache / name).parent.mkdir(parents=True, exist_ok=True)
        (own_cache / name).write_text(name)
    return own_cache


def models_in(folder):
    return [name for name in MODELS if (folder / name).is_file() and (folder / name).read_text() == name]


def test_any_command_moves_them_and_says_so_once(cli, cache):
    assert str(data_dir() / "udpipe" / "es.udpipe") in cli("models").err
    assert (models_in(cache), models_in(data_dir())) == ([], MODELS)
    assert not cli("models").err


def test_they_are_found_after_the_cache_is_deleted_and_cached_parses_stay_valid(cache):
    before = load_parser(PARSING, f"udpipe:{cache}/udpipe/es.udpipe").key
    assert load_parser(PARSING, "udpipe").key == before
    shutil.rmtree(cache)
    assert load_parser(PARSING, "udpipe").key == before
    assert encoder_folder("someone/tiny", None) == data_dir() / "encoders" / "tiny"


def test_nothing_is_overwritten_and_a_newer_file_that_is_not_used_is_named(cache, caplog):
    (mine := data_dir() / "udpipe" / "es.udpipe").parent.mkdir(parents=True)
    mine.write_text("another model")
    os.utime(mine, (1, 1))
    assert user_file("udpipe", "es.udpipe").read_text() == "another model"
    assert models_in(cache) == ["udpipe/es.udpipe"]
    assert f"{cache}/udpipe/es.udpipe is not used" in caplog.text


def test_from_another_disk_they_are_copied(cache, monkeypatch):
    rename = Path.rename

    def within_one_disk(source, target):
        if source.is_relative_to(cache):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", within_one_disk)
    move_user_files()
    assert models_in(cache) == models_in(data_dir()) == MODELS
    assert not list(data_dir().rglob(".partial-*"))


@pytest.mark.parametrize("linked", ["udpipe", "udpipe/es.udpipe"])
def test_a_linked_model_stays_where_it_is(cache, tmp_path, linked):
    (elsewhere := tmp_path / "elsewhere" / linked).parent.mkdir(parents=True)
    (cache / linked).rename(elsewhere)
    (cache / linked).symlink_to(os.path.relpath(elsewhere, (cache / linked).parent))
    move_user_files()
    shutil.rmtree(cache)
    assert models_in(data_dir()) == MODELS
    assert models_in(tmp_path / "elsewhere") == ["udpipe/es.udpipe"]


def test_where_they_cannot_be_moved_they_are_used_in_place(cache, caplog):
    data_dir().parent.write_text("a file in the folder's place")
    assert user_file("udpipe", "es.udpipe") == cache / "udpipe" / "es.udpipe"
    assert models_in(cache) == MODELS
    assert "cannot be moved" in caplog.text
