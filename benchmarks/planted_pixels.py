"""Plants a fault in pixels: diagnoses the pipeline with its underline detection off, and then on.

python -m benchmarks.planted_pixels [--limit ROWS]
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from highlightbench.pipeline.read.markup import Evidence, weigh_markups
from highlightbench.report import Report, build_report, diagnosis_in_words
from highlightbench.run.pipeline_backend import PipelineBackend
from highlightbench.run.questions import Questions, load_questions
from highlightbench.run.runner import run


@contextmanager
def underline_detection_off() -> Iterator[None]:
    def weigh(*arguments: Any) -> Any:
        return {
            block: replace(looks, evidence=looks.evidence | {"underline": Evidence(0.0, True)})
            for block, looks in weigh_markups(*arguments).items()
        }

    with patch("highlightbench.pipeline.read.reading.weigh_markups", weigh):
        yield


def diagnose_pipeline(questions: Questions, folder: Path, sees_underlines: bool) -> Report:
    # Readers in other processes would not be patched.
    in_this_process = patch("highlightbench.run.pipeline_backend._MAX_READERS", 1)
    with in_this_process, nullcontext() if sees_underlines else underline_detection_off():
        finished = run(PipelineBackend(), questions, folder)
    assert finished
    return build_report([finished], [questions.rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int)
    questions = load_questions("diagnostic", limit=parser.parse_args().limit)
    for sees_underlines in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            lines = diagnosis_in_words(diagnose_pipeline(questions, Path(folder), sees_underlines))
        print(f"Underline detection {'on' if sees_underlines else 'off'}", *lines, "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
