import bz2
import gzip
import lzma
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.files import read_lines
from evocoref.storage.files import atomic_write

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals, links and devices")


def text_of(folder, content):
    (folder / "file").write_bytes(content)
    return "".join(read_lines(folder / "file"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_file_as_people_save_it(tmp_path, encoding, end, pack):
    text = "¿Cuesta €6?\n“SÍ” o «SÍ», y ella llegó"
    assert text_of(tmp_path, pack(text.replace("\n", end).encode(encoding))) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(tmp_path_factory, text):
    assert text_of(tmp_path_factory.getbasetemp(), text.encode()) == text


@pytest.mark.parametrize("stray", [b"\xc3", b"\xe9", b"\x9d", b"\xf0\x9f\x98"])
@pytest.mark.parametrize("before", [0, 5000])
def test_a_stray_byte_spoils_no_other_line(tmp_path, stray, before):
    good = "La niña llegó\n"
    text = text_of(tmp_path, (good * before).encode() + stray + f"\n{good}".encode() + stray)
    assert text.count(good) == before + 1


def test_utf_16_without_a_mark(tmp_path):
    assert text_of(tmp_path, "id,text\n1,“Sí”".encode("utf-16-le")) == "id,text\n1,“Sí”"


@pytest.mark.parametrize("start", [b"\x28\xb5\x2f\xfd\x04\x58", b"\x1f\x8b\x08"], ids=["zst", "gzip"])
def test_a_compressed_file_that_stops_at_its_start(tmp_path, start):
    with pytest.raises(InputError, match="cut short"):
        text_of(tmp_path, start)


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out.json").write_text("earlier")
    return tmp_path / "out.json"


def write_in_child(path, before, during):
    script = f"""
import os, pathlib, resource, signal, sys
from evocoref.storage.files import atomic_write
{before}
with atomic_write(pathlib.Path(sys.argv[1])) as file:
    file.write("later" * 10_000)
    file.flush()
    {during}
"""
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


@posix_only
def test_a_kill_leaves_the_earlier_file_whole(earlier):
    assert write_in_child(earlier, "", "os.kill(os.getpid(), signal.SIGKILL)").returncode == -9
    assert earlier.read_text() == "earlier"


@posix_only
def test_running_out_of_room_leaves_the_earlier_file_and_nothing_else(earlier):
    child = write_in_child(earlier, "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))", "")
    assert "out.json cannot be written: File too large. Free some space" in child.stderr
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


@posix_only
def test_no_room_to_sort_posts_is_our_own_error(tmp_path):
    (tmp_path / "posts.csv").write_text("id,text\n" + "".join(f"{n},{'a' * 9000}\n" for n in range(900)))
    script = """
import resource, sys
from evocoref.formats import read_documents
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
list(read_documents(sys.argv[1:]))
"""
    child = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert "EvocorefError: The posts cannot be sorted on disk" in child.stderr


def test_the_caller_s_own_error_passes_through(earlier):
    with pytest.raises(ConnectionError), atomic_write(earlier) as file:
        file.write("later")
        raise ConnectionError
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_a_path_that_cannot_be_written(earlier):
    for path in (earlier.parent, earlier / "inside"):
        with pytest.raises(EvocorefError, match="cannot be written"), atomic_write(path):
            pass


@posix_only
def test_links_permissions_and_pipes_are_kept(earlier):
    link, pipe = earlier.with_name("link"), earlier.with_name("pipe")
    link.symlink_to(earlier)
    earlier.chmod(0o600)
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8") as reader:
        for path in (link, pipe):
            with atomic_write(path) as file:
                file.write("después")
        assert reader.read() == earlier.read_text("utf-8") == "después"
    assert link.is_symlink() and pipe.is_fifo() and earlier.stat().st_mode & 0o777 == 0o600
