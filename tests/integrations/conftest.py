import os
import shutil
import sys
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a SmolVLM at toy size, whose template also renders the assistant's turns."""
    from tests.run.tiny_models import build

    model, processor = build("smolvlm")
    processor.chat_template = processor.chat_template.replace("<turn>user\n", "<turn>{{ message.role }}:")
    folder = tmp_path_factory.mktemp("tiny-smolvlm")
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def serving():
    """Serves a request handler on loopback, and gives its address."""

    @contextmanager
    def serve(handler):
        with _Server(("127.0.0.1", 0), handler) as server:
            Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()

    return serve


@pytest.fixture
def fresh_environment(tmp_path):
    """For a process with empty caches and no Hub. A warm cache would make a bare name load from anywhere."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "OPENAI_"))}
    return kept | {
        "HF_HOME": str(tmp_path / "hf-home"),
        "HIGHLIGHTBENCH_HOME": str(tmp_path / "hb-home"),
        "HF_HUB_OFFLINE": "1",
        "HF_EVALUATE_OFFLINE": "1",
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "NO_PROXY": "127.0.0.1",
        "OMP_NUM_THREADS": "1",
    }


@pytest.fixture(scope="session")
def peer():
    """A peer's command, from this environment or from another that is on PATH."""

    def find(name):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        return shutil.which(name, path=path) or pytest.skip(f"no `{name}` on PATH: see docs/harnesses.md")

    return find
