import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from highlightbench.cli import main
from tests.run.parts import write_set

ROOT = Path(__file__).parents[2]


@pytest.fixture
def own_set(tmp_path):
    return write_set(tmp_path / "set")


@pytest.fixture
def cli(capsys):
    """Runs `highlightbench run`, and gives its status, standard output and standard error."""

    def call(*arguments):
        capsys.readouterr()
        status = main(["run", *map(str, arguments)])
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def scores_of(cli):
    def call(*arguments):
        status, out, err = cli(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return call


@pytest.fixture
def checkpoint(tmp_path):
    """Saves a tiny model, after `change` has had its way with it."""
    from tests.run.tiny_models import build

    def save(architecture="llava", seed=0, change=lambda model, processor: None):
        model, processor = build(architecture, seed)
        change(model, processor)
        for part in (model, processor):
            part.save_pretrained(tmp_path / architecture)
        return tmp_path / architecture

    return save


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def python(free_port):
    """Runs Python in as many processes as a launcher would, and gives what each of them printed."""

    def call(*arguments, processes=1, status=0):
        shared = {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT), "CUDA_VISIBLE_DEVICES": ""}
        shared |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port), "WORLD_SIZE": str(processes)}
        started = [
            subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                env=os.environ | shared | {"RANK": str(rank), "LOCAL_RANK": str(rank)},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            for rank in range(processes)
        ]
        try:
            outputs = [process.communicate(timeout=400) for process in started]
        finally:
            for process in started:
                process.kill()
        assert [process.returncode for process in started] == [status] * processes, outputs
        return [out for out, _ in outputs]

    return call
