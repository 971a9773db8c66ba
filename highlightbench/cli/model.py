"""The options that name a model and say how to run it, for `run` and `diagnose`."""

import argparse
import json
from typing import TYPE_CHECKING, Any, NoReturn

from ..errors import InputError
from . import positive_int
from .ask import add_planner_options, open_planner

if TYPE_CHECKING:
    from ..run.backend import Backend

_MODEL_HELP = "pipeline (default), a Hub id, a folder, or the model's name at --endpoint"
_DTYPE_HELP = "default: bfloat16 where the hardware has it, else float32"
_IMAGE_OPTIONS_HELP = """for the model's image processor, such as '{"size": {"longest_edge": 1024}}'"""
_EXTRA_BODY_HELP = """more fields for each request, such as '{"reasoning_effort": "high"}'"""
_PROMPTING = ("system", "prompt", "thinking", "extra_body")


def add_model_options(parser: argparse.ArgumentParser, default_decode: str) -> None:
    add = parser.add_argument
    add("model", nargs="?", default="pipeline", metavar="MODEL", help=_MODEL_HELP)
    add("--max-pixels", type=positive_int, metavar="N", help="scale larger images down to N pixels")

    add = parser.add_argument_group("prompting and decoding").add_argument
    decode_help = f"any text, or only JSON of the asked shape (default: {default_decode})"
    add("--decode", choices=["free", "schema"], help=decode_help)
    add("--system", metavar="TEXT", help="a system prompt (default: none)")
    add("--prompt", metavar="TEMPLATE", help="text around the question, which goes where {question} stands")
    add("--thinking", choices=["on", "off"], help="default: the model's own")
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
    add("--extra-body", type=_json_object, metavar="JSON", help=_EXTRA_BODY_HELP)
    add("--concurrency", type=positive_int, default=8, metavar="N", help="requests at once (default: 8)")
    add("--timeout", type=positive_int, default=300, metavar="SECONDS", help="for a request (default: 300)")
    add("--retries", type=int, choices=range(21), default=5, metavar="N", help="for a request (default: 5)")
    add_planner_options(parser)


def open_backend(arguments: argparse.Namespace, default_decode: str, condition: str = "image") -> "Backend":
    from ..run.backend import Decoding

    def given(*names: str) -> dict[str, Any]:
        return {name: getattr(arguments, name) for name in names}

    decoding = Decoding(
        **given("max_new_tokens", "temperature", "top_p", "seed", *_PROMPTING),
        decode=arguments.decode or default_decode,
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

        if condition != "image":
            raise InputError("the pipeline reads images, so its only --condition is image")
        if unused := [name for name, value in given(*_PROMPTING).items() if value]:
            raise InputError(f"--{unused[0].replace('_', '-')} is for a model: the pipeline is not prompted")
        return PipelineBackend(open_planner(arguments))
    from ..run.vlm.checkpoint import open_checkpoint

    options = given("dtype", "image_options", "batch_size", "plain", "trust_remote_code")
    return open_checkpoint(arguments.model, decoding, **options)


def _json_object(text: str) -> dict[str, Any]:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"JSON has no {constant}")

    try:
        value = json.loads(text, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"not JSON: {error}") from error
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError("expected a JSON object")
    return value
