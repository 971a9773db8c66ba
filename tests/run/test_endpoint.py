import base64
import io
import json
import os
import subprocess
import sys
import time
import urllib.request
from email.utils import formatdate
from threading import Barrier
from types import SimpleNamespace

import pytest
from PIL import Image

from highlightbench.cli import main
from highlightbench.run import client
from highlightbench.run.client import key_variable, stated_delay
from highlightbench.run.folder import open_run
from highlightbench.run.request_options import ANTHROPIC, GEMINI, OPENAI, RequestOptions
from tests.run.parts import contents, predictions, write_set
from tests.run.server import completion, prompt_in, refusal_of, serving

KEY = "test-key-0123456789"


def right(number):
    return completion(json.dumps({"value": number}))


@pytest.fixture
def server():
    """A test may replace `reply` to each question's number, and `check` of each request's body."""

    def respond(body, headers):
        number = int(prompt_in(body).split("Say ")[1].split()[0])
        server.requests.append((number, headers, body))
        return server.check(body) or server.reply(number)

    with serving(respond) as server:
        server.requests, server.reply, server.check = [], right, lambda body: None
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    waits = []
    clock = SimpleNamespace(sleep=waits.append, monotonic=time.monotonic, time=time.time)
    monkeypatch.setattr(client, "time", clock)
    return waits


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
        ((429, {"error": {"code": "insufficient_quota"}}), 1),
        ((429, {"error": {"message": "Please retry in 7h12m3.5s."}}), 1),
        ((200, {"choices": []}), 2),
        ((200, {"error": "overloaded"}), 2),
        ((200, {"text": "4"}), 2),
        ((200, {"choices": ["4"]}), 2),
        ((200, b'{"choices": [{"mess'), 2),
        ((200, {"error": {"code": 401, "message": "bad key"}}), 1),
        ((200, b"<html>"), 1),
        (completion('{"val', "abort"), 2),
        (completion("", "insufficient_system_resource"), 2),
        (completion(" ", "a_new_reason"), 2),
        (completion(None, None), 2),
    ],
)
def test_a_failed_request_is_never_scored(server, command, cli, scores_of, tmp_path, fault, attempts):
    def reply(number):
        if number != 4:
            return right(number)
        return server.closing.wait() and None if fault == "hang" else fault

    server.reply = reply
    status, out, err = cli(*command, "--retries", 1, "--timeout", 1 if fault == "hang" else 60)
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


@pytest.mark.parametrize("concurrency", [1, 8, 32])
@pytest.mark.parametrize("status", [400, 500])
def test_images_that_always_fail_hold_up_no_other(
    server, command, cli, own_set, tmp_path, status, concurrency
):
    write_set(own_set, 50, images=5)
    server.reply = lambda n: (status, {"error": {"message": "bad image"}}) if n % 5 < 3 else right(n)
    code, _, err = cli(*command, "--concurrency", concurrency, "--retries", 0)
    assert code == 2 and "bad image" in err
    answered = (tmp_path / "out" / "predictions.partial.jsonl").read_text().splitlines()
    assert sorted(int(json.loads(line)["id"]) for line in answered) == [n for n in range(50) if n % 5 >= 3]


def test_the_error_names_all_ten_questions_of_a_refused_image(server, command, cli, own_set, tmp_path):
    write_set(own_set, 30)
    server.reply = lambda number: right(number) if number % 3 else (400, {})
    for requests in (30, 10):
        server.requests = []
        status, _, err = cli(*command, "--concurrency", 1)
        assert status == 2 and len(server.requests) == requests and "Every other row is answered" in err
        assert f"Ids: {', '.join(sorted(map(str, range(0, 30, 3))))}\n" in err
    advised = err.split("`highlightbench ")[1].split("`")[0].split()
    assert main([*advised, "--out", str(tmp_path / "scored")]) == 0
    assert open_run(tmp_path / "scored").scores["exact_match"] == 20 / 30


def reasoning_model(body):
    if "max_tokens" in body:
        return refusal_of("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.", "max_tokens")
    if "temperature" in body:
        return refusal_of("`temperature` is deprecated for this model.")
    return None


def small_model(body):
    if body["max_tokens"] > 4096:
        return refusal_of(f"max_tokens is too large: {body['max_tokens']}. This model supports at most 4096")
    return None


def gateway(body):
    """It has sent its status before the model's own server refuses."""
    if "max_tokens" in body:
        said = "max_tokens is not allowed in this context: give the maximum as max_completion_tokens"
    else:
        said = "Unsupported:\ntemperature" if "temperature" in body else None
    return said and (200, {"error": {"code": 400, "message": "Provider error", "metadata": {"raw": said}}})


def quoting_server(body):
    return (422, {"detail": [{"loc": ["max_tokens"], "input": body}]}) if "max_tokens" in body else None


@pytest.mark.parametrize(
    ("check", "sent", "said"),
    [
        (reasoning_model, {"max_completion_tokens": 8192}, "refused temperature 0"),
        (gateway, {"max_completion_tokens": 8192}, "refused temperature 0"),
        (
            lambda b: b["max_tokens"] > 4096 and refusal_of("max_tokens范围[1,4096]"),
            {"max_tokens": 4096, "temperature": 0},
            "",
        ),
        (small_model, {"max_tokens": 4096, "temperature": 0}, "4,096 was sent"),
        (quoting_server, {"max_completion_tokens": 8192, "temperature": 0}, ""),
    ],
)
def test_a_refused_option_is_changed_once_and_recorded(server, command, cli, tmp_path, check, sent, said):
    server.check = check
    status, out, err = cli(*command, "--concurrency", 1, "--retries", 0)
    assert status == 0 and "100.0%" in out and said in err and len(server.requests) <= 12
    assert open_run(tmp_path / "out").info["notes"]["sent"] == [sent]
    server.requests = []
    assert cli(*command)[0] == 0 and not server.requests


def test_a_full_context_lowers_the_cap_for_that_question_alone(server, command, scores_of, tmp_path):
    def check(body):
        is_full = prompt_in(body) == "Say 3" and body["max_tokens"] > 3000
        return is_full and refusal_of("This model's maximum context length is 9000 tokens.")

    server.check = check
    assert scores_of(*command, "--concurrency", 1)["exact_match"] == 1
    caps = [line["sent"]["max_tokens"] for line in predictions(tmp_path / "out")]
    assert caps == [8192] * 3 + [2048] + [8192] * 6


@pytest.mark.parametrize(
    ("check", "option"),
    [
        (reasoning_model, ["--temperature", 0.7]),
        (reasoning_model, ["--extra-body", '{"temperature": 0}']),
        (small_model, ["--max-new-tokens", 5000]),
    ],
)
def test_what_the_user_set_is_never_dropped(server, command, cli, check, option):
    server.check = check
    status, _, err = cli(*command, *option)
    assert status == 2 and "HTTP 400" in err


def test_the_text_among_thinking_parts_is_scored(server, command, scores_of, tmp_path):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": '{"value": -1}'}]}
    server.reply = lambda n: completion([thought, {"type": "text", "text": json.dumps({"value": n})}])
    assert scores_of(*command)["exact_match"] == 1
    assert predictions(tmp_path / "out")[0]["reasoning"] == [thought]


def test_refusals_are_kept_and_counted_apart(server, command, cli, tmp_path):
    refusals = {
        0: (
            200,
            {"choices": [{"message": {"content": None, "refusal": "I can't."}, "finish_reason": "stop"}]},
        ),
        1: (200, {"choices": [{"finish_reason": "content_filter"}]}),
    }
    server.reply = lambda number: refusals.get(number) or right(number)
    assert "refusals                      20.0%" in cli(*command)[1]
    kept = [(answer.prediction, answer.finish_reason) for answer in open_run(tmp_path / "out").answers]
    assert kept[:2] == [("I can't.", "refusal"), ("", "refusal")] and len(server.requests) == 10


def test_a_delay_in_the_body_is_waited_for(server, command, cli, waits):
    retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41s"}
    limited = 429, [{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [retry]}}]
    server.reply = lambda number: right(number) if waits else limited
    status, _, err = cli(*command, "--concurrency", 1)
    assert (status, waits) == (0, [41]) and "41 seconds" in err


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after": "3"}, "", 3),
        ({"retry-after": "3", "retry-after-ms": "2500"}, "", 2.5),
        ({"retry-after": "1"}, "Please retry in 41.5s.", 41.5),
        ({}, "Please try again in 1m2.5s. Visit", 62.5),
        ({}, "Please try again in 20ms.", 0.02),
        ({}, "Please retry after 6 seconds.", 6),
        ({}, r"""{"message": "{\"retryDelay\": \"7s\"}"}""", 7),
        ({}, '{"retryDelay": {"seconds": 41}}', 41),
        ({}, '{"retry_after": 12.5}', 12.5),
        ({}, "Over 10 per 60s. Please wait 9 seconds.", 9),
        ({}, "Try again in 500 milliseconds.", 0.5),
        ({"retry-after": "soon"}, "Try again later", None),
        ({"retry-after": "nan"}, "", None),
        ({"retry-after": formatdate(0, usegmt=True)}, "", None),
    ],
)
def test_how_a_delay_is_stated(headers, body, seconds):
    assert stated_delay(headers, body) == seconds


def test_a_delay_may_be_a_date():
    assert 30 < stated_delay({"retry-after": formatdate(time.time() + 60, usegmt=True)}, "") <= 60


def test_usage_and_the_served_model_add_up_across_attempts(server, command, cli, tmp_path):
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 9,
        "completion_tokens_details": {"reasoning_tokens": 4},
    }
    for version, limit in (("m-01", 4), ("m-02", 10)):
        server.reply = lambda n, model=version: (
            200,
            right(n)[1] | {"model": model, "usage": usage, "id": "x"},
        )
        _, _, err = cli(*command, "--limit", limit)
    notes = open_run(tmp_path / "out").info["notes"]
    assert notes["usage"] == {"prompt_tokens": 1000, "completion_tokens": 90, "reasoning_tokens": 40}
    assert notes["served_models"] == ["m-01", "m-02"] and "more than one model" in err


def test_each_control_is_sent_and_is_one_setting(server, command, cli, own_set, tmp_path):
    metadata = own_set / "metadata.jsonl"
    shape = 'Reply with JSON only: {"value": <integer>}'
    rows = [json.loads(line) for line in metadata.read_text().splitlines()[:1]]
    metadata.write_text(json.dumps(rows[0] | {"question": f"Say 0\n{shape}"}))

    def run(name, *options):
        assert cli(*command, *options, "--out", tmp_path / name)[0] == 0
        return open_run(tmp_path / name), server.requests[-1][2]

    plain, plain_body = run("plain")
    assert set(plain.info["settings"]) == {"endpoint", "max_new_tokens", "decoding", "max_pixels", "prompt"}
    runs, bodies = {}, {}
    for setting, options in {
        "decode": ["--decode", "schema"],
        "system": ["--system", "Be brief."],
        "prompt_template": ["--prompt", 'As in {"a": 1}: {question} Go.'],
        "thinking": ["--thinking", "off"],
        "extra_body": ["--extra-body", '{"top_k": 1, "temperature": null}'],
    }.items():
        runs[setting], bodies[setting] = run(setting, *options)
        settings = runs[setting].info["settings"]
        assert [name for name in settings if settings[name] != plain.info["settings"].get(name)] == [setting]
        assert f"settings.{setting}" in cli(*command, *options, "--out", tmp_path / "plain")[2]
    schema = bodies["decode"]["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"value": {"type": "integer"}} and "response_format" not in plain_body
    assert bodies["system"]["messages"][0] == {"role": "system", "content": "Be brief."}
    templated = runs["prompt_template"]
    assert prompt_in(bodies["prompt_template"]) == f'As in {{"a": 1}}: Say 0\n{shape} Go.'
    assert templated.prompt_for(templated.load_rows()[0]) == prompt_in(bodies["prompt_template"])
    assert bodies["thinking"]["chat_template_kwargs"] == {"enable_thinking": False}
    assert bodies["extra_body"]["top_k"] == 1 and "temperature" not in bodies["extra_body"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--prompt", "No slot"], "needs {question}"),
        (["--extra-body", '{"stream": true}'], "cannot set 'stream'"),
        (["--decode", "schema"], "shows the shape of its reply"),
    ],
)
def test_a_bad_control_costs_no_request(server, command, cli, options, message):
    status, _, err = cli(*command, *options)
    assert status == 2 and message in err and not server.requests


@pytest.mark.parametrize(
    ("host", "option"), [(OPENAI, "reasoning_effort"), (GEMINI, "reasoning_effort"), (ANTHROPIC, "thinking")]
)
def test_a_provider_gets_its_own_switch_for_thinking_and_keeps_it(host, option):
    options = RequestOptions({"max_new_tokens": 8192, "thinking": "off"}, host, 256)
    assert len(options.current) == 3 and option in options.current
    assert options.after_refusal(options.current, f"{option} is not supported", None) is None


def test_anthropic_thinks_within_a_budget_and_a_users_template_fields_keep_the_switch():
    settings = {"max_new_tokens": 8192, "thinking": "on"}
    assert RequestOptions(settings, ANTHROPIC, 256).current["thinking"]["budget_tokens"] == 4096
    settings["extra_body"] = {"chat_template_kwargs": {"style": "brief"}}
    sent = RequestOptions(settings, "localhost", 256).current
    assert sent["chat_template_kwargs"] == {"enable_thinking": True, "style": "brief"}


def test_another_server_needs_only_one_switch_for_thinking(server, command, cli):
    server.check = lambda body: "reasoning_effort" in body and refusal_of("Unknown field reasoning_effort")
    server.reply = lambda n: completion(f'<think>Hm.</think>{{"value": {n}}}')
    status, _, err = cli(*command, "--thinking", "off")
    assert status == 0 and "in spite of --thinking off" in err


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
