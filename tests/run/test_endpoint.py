import base64
import io
import json
import os
import subprocess
import sys
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Barrier, Event, Thread

import pytest
from PIL import Image

from highlightbench.run.endpoint import key_variable
from highlightbench.run.folder import open_run
from tests.run.parts import contents, predictions, write_set

KEY = "test-key-0123456789"


def completion(text, reason="stop"):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]}


def right(number):
    return completion(json.dumps({"value": number}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        content = body["messages"][0]["content"]
        number = int((content if isinstance(content, str) else content[-1]["text"]).split()[-1])
        self.server.requests.append((number, str(self.headers), body))
        if outcome := self.server.reply(number):
            status, reply = outcome
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    """A server on loopback, whose `reply` to each question a test may replace."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply, server.closing = [], right, Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def command(server, own_set, tmp_path):
    return ["model", "--endpoint", server.url, "--config", own_set, "--out", tmp_path / "out"]


def test_an_images_questions_go_together_with_its_exact_pixels_first(server, command, scores_of, own_set):
    assert scores_of(*command, "--concurrency", 1)["exact_match"] == 1
    assert [number for number, _, _ in server.requests] == [0, 3, 6, 9, 1, 4, 7, 2, 5, 8]
    body = server.requests[4][2]
    sent = base64.b64decode(body["messages"][0]["content"][0]["image_url"]["url"].split(",")[1])
    assert Image.open(io.BytesIO(sent)).tobytes() == Image.open(own_set / "1.png").tobytes()
    assert (body["temperature"], body["max_tokens"]) == (0, 8192)


def test_requests_are_concurrent(server, command, scores_of):
    together = Barrier(5, timeout=30)
    server.reply = lambda number: (together.wait(), right(number))[1]
    assert scores_of(*command, "--concurrency", 5)["exact_match"] == 1


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_fault_is_retried(server, command, scores_of, status):
    server.reply = lambda n: (status, {}) if [r[0] for r in server.requests].count(n) < 3 else right(n)
    assert scores_of(*command)["exact_match"] == 1
    assert len(server.requests) == 30


@pytest.mark.parametrize(
    ("fault", "attempts"),
    [
        ((429, {}), 2),
        ((500, {}), 2),
        ("hang", 2),
        (None, 2),
        ((400, {}), 1),
        ((200, {"choices": []}), 1),
        ((200, {"error": "overloaded"}), 1),
        ((200, b"<html>"), 1),
        (completion('{"val', "abort"), 1),
    ],
)
def test_a_failed_request_is_never_scored(server, command, cli, scores_of, tmp_path, fault, attempts):
    def reply(number):
        if number != 4:
            return right(number)
        return server.closing.wait() and None if fault == "hang" else fault

    server.reply = reply
    status, out, err = cli(*command, "--retries", 1, "--timeout", 2)
    assert (status, out) == (2, "") and "1 request(s)" in err
    assert [number for number, _, _ in server.requests].count(4) == attempts
    assert not (tmp_path / "out" / "scores.json").exists()
    server.reply, server.requests = right, []
    assert scores_of(*command)["exact_match"] == 1 and len(server.requests) == 1


def test_a_server_that_always_fails_is_soon_given_up(server, command, cli, own_set):
    write_set(own_set, 300)
    server.reply = lambda number: (404, {"error": {"message": "no such model"}})
    status, _, err = cli(*command, "--concurrency", 2)
    assert status == 2 and "no such model" in err and len(server.requests) < 50


def test_a_reply_cut_off_while_reasoning_counts_as_capped(server, command, scores_of):
    server.reply = lambda number: completion(None, "length") if number < 3 else right(number)
    scores = scores_of(*command)
    assert (scores["exact_match"], scores["token_cap_rate"]) == (0.7, 0.3)


def test_no_providers_key_goes_to_another_server(server, command, scores_of, monkeypatch):
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "OPENAI_ORG_ID",
        "GEMINI_API_KEY",
        "ANTHROPIC_API_KEY",
    ):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {KEY}\nX-Key: {KEY}")
    scores_of(*command)
    assert len(server.requests) == 10 and KEY not in str(server.requests)


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example/v1", None),
    ],
)
def test_which_key_belongs_to_an_address(url, variable):
    assert key_variable(url) == variable


def test_the_key_reaches_no_file_or_log_even_when_echoed(server, command, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    server.reply = lambda n: completion(KEY) if n else (401, {"error": {"message": f"{KEY} is wrong"}})
    status, out, err = cli(*command, "--api-key-env", "MY_KEY")
    assert status == 2 and "[key] is wrong" in err and f"Bearer {KEY}" in server.requests[0][1]
    assert KEY not in out + err + str(contents(tmp_path / "out"))
    assert KEY not in cli(*command, "--api-key-env", KEY)[2]
    for url in (f"{server.url}?key={KEY}", server.url.replace("//", f"//user:{KEY}@")):
        status, _, err = cli(*command, "--endpoint", url)
        assert status == 2 and "use --api-key-env" in err and KEY not in err


def test_it_imports_no_pytorch(command, python):
    script = "import sys; from highlightbench.cli import main; main(sys.argv[1:]); print(sorted(sys.modules))"
    [printed] = python("-c", script, "run", *command, "--condition", "blind")
    assert "100.0%" in printed and "'torch'" not in printed and "'accelerate'" not in printed


def test_transformers_serve_gives_the_answers_of_a_local_run(cli, tmp_path, free_port):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    # SmolVLM with one tile an image, which is a tenth of the work.
    name, model = "HuggingFaceTB/SmolVLM-256M-Instruct", tmp_path / "smolvlm"
    AutoModelForImageTextToText.from_pretrained(name).save_pretrained(model)
    processor = AutoProcessor.from_pretrained(name)
    processor.image_processor.size = {"longest_edge": 512}
    processor.save_pretrained(model)
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", model, "--dtype", "float32"]
    serve += ["--host", "127.0.0.1", "--port", str(free_port)]
    common = [model, "--split", "validation", "--limit", 2, "--max-new-tokens", 8]
    with (tmp_path / "log").open("w") as log:
        offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
        server = subprocess.Popen(serve, stdout=log, stderr=log, env=offline)
    try:
        assert cli(*common, "--dtype", "float32", "--out", tmp_path / "local")[0] == 0
        assert wait_for(f"http://127.0.0.1:{free_port}/health", server), (tmp_path / "log").read_text()
        status, _, err = cli(
            *common, "--endpoint", f"http://127.0.0.1:{free_port}/v1", "--out", tmp_path / "out"
        )
    finally:
        server.terminate()
        server.wait()
    assert status == 0, err
    served = [
        (answer.prediction.strip(), answer.finish_reason) for answer in open_run(tmp_path / "out").answers
    ]
    assert served == [(line["prediction"], line["finish_reason"]) for line in predictions(tmp_path / "local")]


def wait_for(url, server):
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return urllib.request.urlopen(url, timeout=10).status == 200
        except OSError:
            time.sleep(0.2)
    return False
