"""Models that transformers runs in this process."""

from importlib.util import find_spec

from ...errors import InputError

if not all(map(find_spec, ("torch", "torchvision", "transformers", "accelerate"))):
    raise InputError('running a model here needs PyTorch and transformers: pip install ".[vlm]" in a clone')
