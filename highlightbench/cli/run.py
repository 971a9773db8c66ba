"""`highlightbench run`: evaluate a model."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from . import Commands, positive_int
from .ask import add_planner_options, open_planner

if TYPE_CHECKING:
    from ..run.backend import Backend


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "run",
        help="evaluate a model",
        description="Evaluate a model and print its scores. The same command resumes a run that stopped.",
    )
    parser.set_defaults(handler=_run)
    add = parser.add_argument
    add("model", nargs="?", default="pipeline", metavar="MODEL", help=_MODEL_HELP)
    add("--config", default="synthetic", metavar="NAME|FOLDER", help=_CONFIG_HELP)
    add("--split", default="test", help="test (default) or validation")
    add("--limit", type=positive_int, metavar="N", help="only the first N rows")
    add("--condition", choices=["image", "text", "blind"], default="image", help=_CONDITION_HELP)
    add("--max-pixels", type=positive_int, metavar="N", help="scale larger images down to N pixels")
    add("--out", type=Path, metavar="DIR", help="the run folder (default: one under runs/)")
    add("--json", action="store_true", help="print the scores as JSON")

    add = parser.add_argument_group("decoding").add_argument
    add("--max-new-tokens", type=positive_int, metavar="N", help="default: by the model and the gold answers")
    add("--temperature", type=float, default=0.0, help="default: 0, which is greedy")
    add("--top-p", type=float, default=1.0, help="when sampling (default: 1)")
    add("--seed", type=int, default=0, help="when sampling (default: 0)")

    add = parser.add_argument_group("a model that runs here").add_argument
    add("--dtype", choices=["auto", "bfloat16", "float16", "float32"], default="auto", help=_DTYPE_HELP)
    add("--image-options", type=_json_object, metavar="JSON", help=_IMAGE_OPTIONS_HELP)
    add("--batch-size", type=positive_int, metavar="N", help="most questions at once (default: what fits)")
    add("--plain", action="store_true", help="use plain batching instead of the fast path")
    add("--trust-remote-code", action="store_true", help="let the model's own code run")

    add = parser.add_argument_group("a model behind a server").add_argument
    add("--endpoint", metavar="URL", help="an OpenAI-compatible address, such as http://localhost:8000/v1")
    add("--api-key-env", metavar="NAME", help="the environment variable that holds its key")
    add("--concurrency", type=positive_int, default=8, metavar="N", help="requests at once (default: 8)")
    add("--timeout", type=positive_int, default=300, metavar="SECONDS", help="for a request (default: 300)")
    add("--retries", type=int, choices=range(21), default=5, metavar="N", help="for a request (default: 5)")
    add_planner_options(parser)


_MODEL_HELP = "pipeline (default), a Hub id, a folder, or the model's name at --endpoint"
_CONFIG_HELP = "synthetic (default), counterfactual, real, or a folder with your own questions"
_CONDITION_HELP = "show the image (default), the gold table as text, or neither"
_DTYPE_HELP = "default: bfloat16 where the hardware has it, else float32"
_IMAGE_OPTIONS_HELP = """for the model's image processor, such as '{"size": {"longest_edge": 1024}}'"""


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"not JSON: {error}") from error
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError("expected a JSON object")
    return value


def _run(arguments: argparse.Namespace) -> None:
    from ..run.processes import launched_processes
    from ..run.questions import load_questions
    from ..run.runner import run
    from .report import write_own_page
    from .scores import print_run

    questions = load_questions(arguments.config, arguments.split, arguments.limit)
    with launched_processes() as processes:
        backend = _backend(arguments, questions.longest_answer)
        finished = run(
            backend, questions, arguments.out, arguments.condition, arguments.max_pixels, processes
        )
    if finished:
        print_run(finished, arguments.json)
        write_own_page(finished, questions.rows)


def _backend(arguments: argparse.Namespace, longest_answer: int) -> "Backend":
    from ..run.backend import Decoding

    def given(*names: str) -> dict[str, Any]:
        return {name: getattr(arguments, name) for name in names}

    decoding = Decoding(
        **given("max_new_tokens", "temperature", "top_p", "seed"), longest_answer=longest_answer
    )
    if arguments.endpoint:
        from ..run.endpoint import EndpointBackend

        if arguments.model == "pipeline":
            raise InputError("--endpoint needs MODEL, the model's name on that server")
        if arguments.image_options or arguments.dtype != "auto":
            raise InputError("the server decides --dtype and --image-options; --max-pixels works with it")
        options = given("api_key_env", "concurrency", "timeout", "retries")
        return EndpointBackend(arguments.model, arguments.endpoint, decoding, **options)
    if arguments.model == "pipeline":
        from ..run.pipeline_backend import PipelineBackend

        if arguments.condition != "image":
            raise InputError("the pipeline reads images, so its only --condition is image")
        return PipelineBackend(open_planner(arguments))
    from ..run.vlm.checkpoint import open_checkpoint

    options = given("dtype", "image_options", "batch_size", "plain", "trust_remote_code")
    return open_checkpoint(arguments.model, decoding, **options)
