"""A scripted run in a process of its own: worker.py SET OUT [kill|slow|full]."""

import os
import resource
import signal
import sys
import time
from datetime import timedelta
from pathlib import Path

from highlightbench.run.processes import launched_processes
from highlightbench.run.questions import load_questions
from highlightbench.run.runner import run
from tests.run.parts import Scripted

own_set, out, trouble = sys.argv[1], Path(sys.argv[2]), "".join(sys.argv[3:])
partial = out / "predictions.partial.jsonl"


def before(count):
    if trouble == "kill" and count == 6:
        with partial.open("a") as file:
            file.write('{"id": "7", "prediction": "{\\"val')
        os.kill(os.getpid(), signal.SIGKILL)
    if trouble == "full" and count == 6:
        resource.setrlimit(resource.RLIMIT_FSIZE, (partial.stat().st_size + 20, -1))
    if trouble == f"slow{processes.index}" and count == 0:
        # This process does nothing until the other's five answers are on disk, then outlasts the timeout.
        while not partial.exists() or partial.read_text().count("\n") < 5:
            time.sleep(0.05)
        time.sleep(2)


if trouble.startswith("slow"):
    from torch import distributed

    distributed.init_process_group("gloo")
    distributed.set_timeout(timedelta(seconds=0.5))

with launched_processes() as processes:
    backend = Scripted(before)
    run(backend, load_questions(own_set), out, processes=processes)
print(len(backend.asked), "torch" in sys.modules)
