import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import highlightbench as hb

ROOT = Path(__file__).parents[1]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)


def test_type_checkers_see_the_names_that_are_there():
    imports = [
        node for node in ast.walk(ast.parse(Path(hb.__file__).read_bytes())) if type(node) is ast.ImportFrom
    ]
    typed = {alias.asname: node.module for node in imports for alias in node.names if alias.asname}
    typed["run_backend"] = typed.pop("_run")
    assert typed == hb._HOMES | hb._NEED_PYTORCH
    assert sorted(typed) == dir(hb) == hb.__all__


def test_every_name_that_the_docs_use_is_public():
    pages = [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("cards/**/*.md"),
        *ROOT.glob("examples/*.py"),
    ]
    used = {name for page in pages for name in re.findall(r"\bhb\.(\w+)", page.read_text(encoding="utf-8"))}
    assert "score" in used and used <= set(hb.__all__)


def test_importing_loads_none_of_the_package():
    loaded = python("import sys, highlightbench; print(*sys.modules)").stdout.split()
    assert [name for name in loaded if name.startswith("highlightbench")] == ["highlightbench"]


def test_help_and_every_listed_name_work_without_pytorch():
    done = python(
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n"
        "import highlightbench as hb\n"
        "from highlightbench import *\n"
        "help(hb)\n"
        "from highlightbench import evaluate_model"
    )
    assert all(f"{name}" in done.stdout for name in hb._HOMES), done.stderr
    assert "[vlm]" in done.stderr.splitlines()[-1]


def test_mypy_catches_a_misspelt_name_and_a_wrong_argument(tmp_path):
    lines = [
        "import highlightbench as hb",
        "hb.scoer",
        "hb.judge('', '').corect",
        "hb.generate('9')",
        "hb.score([], [])",
    ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    # Only the modules that those lines need are followed, as all of them would take half a minute.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nfollow_imports = skip\nno_site_packages = True\nignore_missing_imports = True\n"
        "[mypy-highlightbench,highlightbench.scoring.*,highlightbench.build.stream]\n"
        "follow_imports = silent\n"
    )
    environment = os.environ | {"MYPYPATH": str(ROOT)}
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "user.py"],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=environment,
    )
    assert re.findall(r"user.py:(\d): error", checked.stdout) == ["2", "3", "4"], checked.stdout
