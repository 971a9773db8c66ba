import shutil

import pytest

from highlightbench.build.real.gold import derive_gold
from highlightbench.build.real.manuscript import Manuscript
from highlightbench.build.real.tables import find_tables
from highlightbench.build.real.typeset import Typesetter


@pytest.fixture(scope="session")
def typesetter(tmp_path_factory):
    if not shutil.which("pdflatex"):
        pytest.skip("TeX is not installed")
    return Typesetter.prepare(tmp_path_factory.mktemp("format"))


@pytest.fixture(scope="session")
def gold_of(typesetter):
    """The gold of the one table in some LaTeX."""

    def derive(text, packages=()):
        (table,) = find_tables(Manuscript(text, packages=list(packages)))
        return derive_gold(table, typesetter.typeset(table))

    return derive


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps builds out of the user's cache and the checkout."""
    monkeypatch.setenv("HIGHLIGHTBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def write_files():
    def write(folder, files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    return write
