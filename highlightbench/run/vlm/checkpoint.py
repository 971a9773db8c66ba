"""A model on the Hub or in a folder: which weights exactly, and where they go."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import xxhash
from accelerate import init_empty_weights
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor
from transformers.utils import cached_file

from ...errors import InputError
from ..backend import Decoding
from ..questions import fingerprint
from .backend import TransformersBackend

_MODEL_SUFFIXES = {".safetensors", ".bin", ".json", ".jinja", ".model", ".txt", ".py"}
_NOT_THE_MODEL = {"run.json", "scores.json", "trainer_state.json", "training_args.bin", "optimizer.bin"}
# The share of a GPU that weights may take before they are spread over several.
_WEIGHTS_SHARE = 0.75


def open_checkpoint(
    name: str,
    decoding: Decoding | None = None,
    *,
    dtype: str = "auto",
    trust_remote_code: bool = False,
    **options: Any,
) -> TransformersBackend:
    """A back end for a Hub id or a folder, of a whole model or a PEFT adapter. Weights load on first use."""
    source = _locate(name)
    adapter = source if source.file("adapter_config.json") else None
    base = source if source.file("config.json") else _locate(_base_of(source))
    has_processor = source.file("preprocessor_config.json") or source.file("processor_config.json")
    config = base.load(AutoConfig, trust_remote_code)
    processor = (source if has_processor else base).load(AutoProcessor, trust_remote_code)
    dtype = default_dtype() if dtype == "auto" else dtype
    weights = {"weights": base.identity(), "adapter": adapter and adapter.identity(), "dtype": dtype}

    def load_model() -> Any:
        placement = _placement(partial(weight_bytes, base, config, getattr(torch, dtype), trust_remote_code))
        load = partial(base.load, AutoModelForImageTextToText, trust_remote_code, dtype=dtype, **placement)
        model, report = load(output_loading_info=True)
        if missing := sorted(report["missing_keys"]):
            raise InputError(f"{base.name} lacks {len(missing)} of its model's weights, such as {missing[0]}")
        if adapter and adapter is not base:
            from peft import PeftModel

            model = PeftModel.from_pretrained(model, adapter.name, revision=adapter.revision)
        return model.eval()

    if adapter and not find_spec("peft"):
        raise InputError(f'{name} is an adapter, which needs peft: pip install ".[vlm]" in a clone')
    return TransformersBackend(source.name, load_model, processor, decoding, weights=weights, **options)


def default_dtype() -> str:
    """bfloat16 where the hardware computes in it, else float32. float16 overflows in some models."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = not torch.accelerator.is_available() and torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


@dataclass(frozen=True)
class _Source:
    name: str
    # The Hub's commit, so that what is recorded is what loads. A folder has none.
    revision: str | None = None

    def file(self, name: str) -> str | None:
        return cached_file(
            self.name, name, revision=self.revision, _raise_exceptions_for_missing_entries=False
        )

    def load(self, auto_class: Any, trust_remote_code: bool, **options: Any) -> Any:
        try:
            return auto_class.from_pretrained(
                self.name, revision=self.revision, trust_remote_code=trust_remote_code, **options
            )
        except Exception as error:
            if "trust_remote_code" in str(error) and not trust_remote_code:
                raise InputError(
                    f"{self.name} brings its own code: --trust-remote-code lets it run"
                ) from error
            raise InputError(f"cannot load {self.name}: {str(error)[:400]}") from error

    def identity(self) -> str:
        if self.revision:
            return self.revision
        digests = {}
        for path in Path(self.name).iterdir():
            if path.suffix in _MODEL_SUFFIXES and path.name not in _NOT_THE_MODEL and path.is_file():
                digest = xxhash.xxh3_128()
                with path.open("rb") as file:
                    while block := file.read(1 << 24):
                        digest.update(block)
                digests[path.name] = digest.hexdigest()
        return fingerprint(digests)


def _locate(name: str) -> _Source:
    local = Path(name).is_dir()
    source = _Source(str(Path(name).resolve()) if local else name)
    try:
        config = source.file("config.json") or source.file("adapter_config.json")
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is neither a folder nor a model that the Hub gives us: {error}") from error
    if not config:
        raise InputError(f"found no model at {name}: it has no config.json or adapter_config.json")
    return source if local else _Source(name, Path(config).parent.name)


def _base_of(adapter: _Source) -> str:
    config = json.loads(Path(str(adapter.file("adapter_config.json"))).read_bytes())
    if not config.get("base_model_name_or_path"):
        raise InputError(f"adapter_config.json of {adapter.name} needs a base_model_name_or_path")
    return config["base_model_name_or_path"]


def weight_bytes(source: _Source, config: Any, dtype: Any, trust_remote_code: bool) -> int:
    """The memory that the model's weights will take."""
    if any(getattr(part, "quantization_config", None) for part in (config, config.get_text_config())):
        # Quantised weights stay as they were saved, whatever `dtype` says.
        if index := source.file("model.safetensors.index.json"):
            names = set(json.loads(Path(index).read_bytes())["weight_map"].values())
        else:
            names = {"model.safetensors"}
        if all(files := [source.file(name) for name in names]):
            return sum(Path(str(file)).stat().st_size for file in files)
    with init_empty_weights():
        empty = AutoModelForImageTextToText.from_config(config, trust_remote_code=trust_remote_code)
    return empty.num_parameters() * dtype.itemsize


def _placement(measure_weights: Callable[[], int]) -> dict[str, Any]:
    if not torch.cuda.is_available():
        return {"device_map": str(torch.accelerator.current_accelerator(check_available=True) or "cpu")}
    rank, processes = int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    count = torch.cuda.device_count()
    free = {gpu: torch.cuda.mem_get_info(gpu)[0] for gpu in range(rank % count, count, processes)}
    return place_on_gpus(measure_weights(), free)


def place_on_gpus(needed_bytes: int, free_bytes: dict[int, int]) -> dict[str, Any]:
    """Loading options: the first of this process's GPUs if the model fits it with room to work, else all."""
    first = min(free_bytes)
    if len(free_bytes) == 1 or needed_bytes <= _WEIGHTS_SHARE * free_bytes[first]:
        return {"device_map": {"": first}}
    return {"device_map": "balanced", "max_memory": free_bytes}
