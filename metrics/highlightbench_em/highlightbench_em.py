"""HighlightBench's exact match as an `evaluate` module."""

import json
import os
import time
import uuid
import weakref
from collections.abc import Iterator, MutableMapping
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar

import datasets
import evaluate
import filelock

from highlightbench.scoring.tally import Tally

_DESCRIPTION = "Exact match of the JSON object in a model's raw output with HighlightBench's gold answer."
_CITATION = """@misc{highlightbench,
  title = {HighlightBench: Benchmarking Markup-Driven Table Reasoning in Scientific Documents},
  author = {Wang, Lexin and Liu, Shenghua and Wang, Yiwei and Cai, Yujun and Ge, Yuyao and Yao, Jiayu
            and Guo, Jiafeng and Cheng, Xueqi},
  eprint = {2603.26784},
  archivePrefix = {arXiv},
  year = {2026}
}"""
_INPUTS = """
Args:
    predictions: the model's raw outputs, one a question.
    references: `answer` strings, dataset rows, a batch of rows, or a split of the dataset.
Returns:
    A flat dict: `exact_match`, `exact_match_lenient`, `format_error_rate` and `n`. Rows add `ci_low`,
    `ci_high`, and rates by family, subtask, markup and counterfactual variant.
"""

# What tells two jobs apart when the user gave no `experiment_id`. A launcher sets it alike on all ranks.
_LAUNCHER_VARIABLES = ("MASTER_ADDR", "MASTER_PORT", "TORCHELASTIC_RUN_ID", "SLURM_JOB_ID")


class HighlightbenchEM(evaluate.Metric):
    """Judges each batch as it comes and keeps counts in memory, so jobs share no cache file."""

    def __init__(self, *args: Any, timeout: float = 1800, **kwargs: Any) -> None:
        super().__init__(*args, timeout=timeout, **kwargs)
        self._tally = Tally()
        self._rendezvous = None
        if self.num_process > 1:
            job = [self.num_process, self.experiment_id]
            if self.experiment_id == "default_experiment":
                job += [os.environ.get(name) for name in _LAUNCHER_VARIABLES]
            folder = Path(self.data_dir, sha256(repr(job).encode()).hexdigest()[:16])
            self._rendezvous = _Rendezvous.take(folder, self.process_id)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": text, "references": text}),
            reference_urls=["https://arxiv.org/abs/2603.26784"],
            license="Apache-2.0",
        )

    def __len__(self) -> int:
        return len(self._tally)

    def add(
        self,
        *,
        prediction: Any = None,
        reference: Any = None,
        predictions: Any = None,
        references: Any = None,
    ) -> None:
        """Add one prediction and its reference. `evaluate.combine` passes them under the plural names."""
        self._tally.add(
            [predictions if prediction is None else prediction],
            [references if reference is None else reference],
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None) -> None:
        """Add predictions and their references. A batch that is refused leaves nothing behind."""
        self._tally.add(predictions, references)

    def compute(self, *, predictions: Any = None, references: Any = None) -> dict[str, float] | None:
        """Score all that was added, and start afresh. Process 0 gets the scores, and the others None."""
        if predictions is not None or references is not None:
            self._tally.add(predictions, references)
        if self._rendezvous and self.process_id > 0:
            self._rendezvous.send(self._tally.counts(), self.timeout)
        elif self._rendezvous:
            for counts in self._rendezvous.gather(self.num_process, self.timeout):
                self._tally.merge(counts)
        tally, self._tally = self._tally, Tally()
        return tally.scores() if self.process_id == 0 else None


class _Rendezvous:
    """One rank's place in a distributed job, whose ranks meet in a shared folder.

    Rank 0 names each round with a fresh token and the others answer under that name, so neither
    a rank that runs ahead nor the files of a crashed job can leak into a round.
    """

    _taken: ClassVar[MutableMapping[tuple[int, Path, int], "_Rendezvous"]] = weakref.WeakValueDictionary()

    @classmethod
    def take(cls, folder: Path, rank: int) -> "_Rendezvous":
        """The metrics of one process share its rendezvous."""
        key = (os.getpid(), folder, rank)
        rendezvous = cls._taken[key] = cls._taken.get(key) or cls(folder, rank)
        return rendezvous

    def __init__(self, folder: Path, rank: int) -> None:
        self._folder, self._rank, self._has_met = folder, rank, False
        self._round = folder / "round"
        folder.mkdir(exist_ok=True)
        self._lock = filelock.FileLock(folder / f"{rank}.lock", thread_local=False)
        clash = folder / f"{rank}.clash"
        with filelock.FileLock(folder / "door.lock"):
            try:
                self._lock.acquire(timeout=0)
            except filelock.Timeout:
                clash.touch()
                raise self._clash_error() from None
            clash.unlink(missing_ok=True)

    def gather(self, ranks: int, timeout: float) -> list[Any]:
        token = uuid.uuid4().hex
        self._write(self._round, token)
        paths = [self._folder / f"{token}-{rank}.json" for rank in range(1, ranks)]
        try:
            for _ in self._polls(timeout):
                if all(path.exists() for path in paths):
                    break
        finally:
            self._round.unlink()
        # Until the ranks have once met without a clash, some of them may belong to another job.
        if not self._has_met and any(self._folder.glob("*.clash")):
            for path in paths:
                path.replace(path.with_suffix(".refused"))
            raise self._clash_error()
        self._has_met = True
        counts = [json.loads(path.read_text()) for path in paths]
        for path in paths:
            path.unlink()  # This is the receipt for which the sender waits.
        return counts

    def send(self, counts: Any, timeout: float) -> None:
        sent = None
        try:
            for _ in self._polls(timeout):
                # Read before looking for the receipt, or the next round could pass for this one restarted.
                token = self._current_token()
                if sent and not sent.exists():
                    if sent.with_suffix(".refused").exists():
                        raise self._clash_error()
                    return
                path = self._folder / f"{token}-{self._rank}.json"
                if token and path != sent:
                    self._write(path, json.dumps(counts, default=str))
                    if sent:
                        sent.unlink()
                    sent = path
        finally:
            if sent:
                sent.unlink(missing_ok=True)

    def _current_token(self) -> str | None:
        try:
            return self._round.read_text()
        except FileNotFoundError:
            return None

    def _write(self, path: Path, text: str) -> None:
        partial = self._folder / f"{self._rank}.partial"
        partial.write_text(text)
        partial.replace(path)

    def _polls(self, timeout: float) -> Iterator[None]:
        start = time.monotonic()
        while (waited := time.monotonic() - start) <= timeout:
            yield
            time.sleep(min(0.002 + waited / 10, 0.2))
        raise ValueError(
            f"process {self._rank} waited {timeout} s for the others in {self._folder}. Each must call "
            "compute(), with the same experiment_id and a cache_dir on a shared file system."
        )

    def _clash_error(self) -> ValueError:
        return ValueError(
            f"two distributed jobs are using {self._folder}. Load each with its own experiment_id."
        )
