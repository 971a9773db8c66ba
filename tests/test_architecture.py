import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SMALL = {"dials", "errors", "escaping", "files", "images", "loading", "metric"}
BASE = SMALL | {"scoring", "table", "subtasks"}
MAY_IMPORT = {
    "scoring": set(),
    "table": SMALL,
    "subtasks": SMALL | {"table"},
    "build": BASE,
    "pipeline": BASE,
    "run": BASE | {"pipeline"},
    "report": BASE | {"run"},
    "integrations": BASE | {"run", "build"},
}


def imports_of(package):
    for path in (ROOT / "highlightbench" / package).rglob("*.py"):
        parent = ".".join(path.relative_to(ROOT).parts[:-1])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), parent)
                yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    ours = {name.split(".")[1] for name in imports_of(package) if name.startswith("highlightbench.")}
    assert ours - {package} <= MAY_IMPORT[package]


def test_the_scorer_needs_only_the_standard_library():
    assert {name.split(".")[0] for name in imports_of("scoring")} <= {
        *sys.stdlib_module_names,
        "highlightbench",
    }


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "highlightbench", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "usage: highlightbench" in done.stdout
    assert not imported & {"numpy", "PIL", "datasets", "pyarrow", "torch"}
