"""Installs the project as users do, and runs it outside the checkout. It needs the package index.

Usage: python tests/integrations/check_install.py

A new environment gets the wheel with its declared dependencies and no others, then the last commit by
its git URL, and then the wheel that `publish` makes.
"""

import json
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[2]
# Each tracked file of these folders is in the wheel, at this place.
PLACES = {
    "highlightbench": "highlightbench",
    "cards": "highlightbench/cards",
    "metrics/highlightbench_em": "highlightbench/highlightbench_em",
}
AS_A_USER = """
import sys, datasets, evaluate, highlightbench as hb

assert hb.__file__.startswith(sys.prefix), hb.__file__
rows = datasets.load_dataset("highlightbench", split="validation")
for metric in (evaluate.load("highlightbench_em"), hb.load_metric()):
    assert metric.compute(predictions=rows["answer"], references=rows)["exact_match"] == 1
assert next(iter(hb.generate(tables=1)))["image"].mode == "RGB"
"""


def main():
    with TemporaryDirectory() as scratch:
        scratch = Path(scratch).resolve()
        commands = scratch / "venv/bin"
        venv.create(commands.parent, with_pip=True)
        pip = [commands / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
        # By way of the source archive, as a release is built.
        run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", scratch, cwd=CHECKOUT)
        run(*pip, "wheel", "--no-deps", *scratch.glob("*.tar.gz"), cwd=scratch)
        [wheel] = scratch.glob("*.whl")
        check_contents(wheel)
        published = scratch / "wheel/highlightbench-hub/highlightbench" / wheel.name
        for name, source in (("wheel", wheel), ("git", f"git+{CHECKOUT.as_uri()}"), ("hub", published)):
            run(*pip, "install", "--no-compile", source, cwd=scratch)
            check_use(commands, scratch / name)
            run(*pip, "uninstall", "--yes", "highlightbench", cwd=scratch)
            print(f"Installed by {name}: run, report, init, publish and export work.")


def check_contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name: archive.read(name) for name in archive.namelist()}
    for folder, place in PLACES.items():
        for name in run("git", "ls-files", cwd=CHECKOUT / folder).splitlines():
            assert packed.get(f"{place}/{name}") == (CHECKOUT / folder / name).read_bytes(), (
                f"{folder}/{name}"
            )
    assert all(name.startswith(("highlightbench/", "highlightbench-")) for name in packed)
    print(f"The wheel holds {len(packed)} files in {wheel.stat().st_size / 1e6:.1f} MB.")


def check_use(commands, project):
    project.mkdir()
    offline = {"HF_HUB_OFFLINE": "1", "HF_EVALUATE_OFFLINE": "1", "PYTHONPATH": ""}
    caches = {"HF_HOME": str(project / ".hf"), "HIGHLIGHTBENCH_HOME": str(project / ".hb")}
    here = {"cwd": project, "env": os.environ | offline | caches}

    def highlightbench(line):
        return run(commands / "highlightbench", *line.split(), **here)

    scores = json.loads(highlightbench("run --split validation --limit 21 --out run --json"))
    assert scores["n"] == 21 and scores["exact_match"] > 0.7, scores
    highlightbench("report run --out page.html --figures png")
    assert "pipeline" in (project / "page.html").read_text(encoding="utf-8")
    for line in (
        "init",
        "publish lab --dry-run",
        "export lmms-eval --split validation",
        "export sft --tables 2 --level 3",
    ):
        highlightbench(line)
    run(commands / "python", "-c", AS_A_USER, **here)


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    if finished.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{finished.stdout}{finished.stderr}")
    return finished.stdout


if __name__ == "__main__":
    main()
