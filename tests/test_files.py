import json
import os
import subprocess
import sys

import pytest

from highlightbench.errors import InputError
from highlightbench.files import write_own_files


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HIGHLIGHTBENCH_HOME", str(tmp_path / "home"))


def test_our_own_file_is_replaced_until_the_user_edits_it(tmp_path):
    path = tmp_path / "new" / "table.csv"
    write_own_files({path: b"1"})
    write_own_files({path: b"2"})
    assert path.read_bytes() == b"2" and list(path.parent.iterdir()) == [path]
    path.write_bytes(b"2, checked")
    with pytest.raises(InputError, match=r"table\.csv exists"):
        write_own_files({path: b"3"})
    assert path.read_bytes() == b"2, checked"


@pytest.mark.parametrize("name", ["theirs", "link", "folder"])
def test_one_foreign_file_stops_all_writing(tmp_path, name):
    write_own_files({tmp_path / "ours": b"same"})
    (tmp_path / "theirs").write_bytes(b"same")
    (tmp_path / "link").symlink_to("theirs")
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match=f"{name} exists"):
        write_own_files({tmp_path / "ours": b"new", tmp_path / name: b"new"})
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes() == b"same"


@pytest.mark.parametrize("present", [b"", b"new"])
def test_a_file_with_nothing_to_lose_is_replaced(tmp_path, present):
    (tmp_path / "file").write_bytes(present)
    write_own_files({tmp_path / "file": b"new"})
    assert (tmp_path / "file").read_bytes() == b"new"


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "utf-8"])
def test_printed_json_survives_any_pipe(encoding):
    text = "84.2 ± 0.1 ↑ 表 𝛼 \ud83d"
    script = (
        "import json; from highlightbench.cli import main, report;"
        f"report._report = lambda _: print(json.dumps({text!a}, ensure_ascii=False)); main(['report', 'run'])"
    )
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert json.loads(printed.decode(encoding)) == text
