"""Trains the reader's glyph net on phrases that it draws itself. docs/reading.md lists the fonts to install.

python -m training.glyph_net /usr/share/fonts /usr/share/texmf/fonts
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn
from torch.nn import functional
from tqdm import trange

from highlightbench.pipeline.read import glyphs
from highlightbench.pipeline.read.glyphs import ALPHABET, FRAME_WIDTH, GAP, HEIGHT

from .lines import Line, Typesetter

_CHANNELS = 112
_STRIP_WIDTH, _STRIPS = 384, 12
_DEFAULT_OUT = glyphs.MODEL


def _layer(inputs: int, outputs: int, *shape: object, **options: object) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, *shape, bias=False, **options)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class GlyphNet(nn.Module):
    """For each frame: the characters' logits, the weight, and logits of bold, underline, raised, lowered."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _layer(1, 24, 5, 2, 2),
            _layer(24, 48, 3, (2, 1), 1),
            _layer(48, 64, 3, (2, 1), 1),
            _layer(64, _CHANNELS, (HEIGHT // 8, 1)),
        )
        self.context = nn.ModuleList(
            _layer(_CHANNELS, _CHANNELS, (1, 3), padding=(0, step), dilation=(1, step))
            for step in (1, 2, 4, 1)
        )
        self.head = nn.Conv2d(_CHANNELS, len(ALPHABET) + 5, 1)

    def forward(self, ink: torch.Tensor) -> torch.Tensor:
        features = self.shapes(ink)
        for layer in self.context:
            features = features + layer(features)
        with torch.autocast("cpu", enabled=False):
            return self.head(features.float())[:, :, 0].transpose(1, 2)


def _batch(random: Random, lines: list[Line]) -> tuple[torch.Tensor, list[list[int]], torch.Tensor]:
    ink = np.zeros((_STRIPS, 1, HEIGHT, _STRIP_WIDTH), np.float32)
    styles = np.full((_STRIPS, _STRIP_WIDTH, 3), np.nan, np.float32)
    texts = []
    for strip in range(_STRIPS):
        left, chosen = random.randint(4, GAP), []
        for line in random.choices(lines, k=8):
            right = left + line.ink.shape[1]
            if right + 4 <= _STRIP_WIDTH:
                ink[strip, 0, :, left:right], styles[strip, left:right] = line.ink / 255, line.styles
                left = right + GAP + random.randint(0, 3)
                classes = zip(map(ALPHABET.index, line.text), line.places, strict=True)
                chosen += [
                    ALPHABET.index(" "),
                    *(index + place * (len(ALPHABET) - 1) for index, place in classes),
                ]
        texts.append(chosen[1:])
    return torch.from_numpy(ink), texts, torch.from_numpy(styles[:, ::FRAME_WIDTH])


def _losses(output: torch.Tensor, texts: list[list[int]], styles: torch.Tensor) -> torch.Tensor:
    shapes = output[..., :-5].log_softmax(-1)
    places = functional.pad(output[..., -2:], (1, 0)).log_softmax(-1)
    # A class is a character in a place, so that the place is learned at the frame that speaks the character.
    placed = (places[..., None] + shapes[..., None, 1:]).flatten(-2)
    characters = torch.cat([shapes[..., :1], placed], -1).transpose(0, 1)
    targets = torch.tensor([index for text in texts for index in text])
    lengths = [len(characters)] * len(texts), [len(text) for text in texts]
    known = ~styles[..., 0].isnan()
    guess, truth = output[..., -5:-2][known], styles[known]
    return torch.stack(
        [
            functional.ctc_loss(characters, targets, *lengths, zero_infinity=True),
            2 * functional.smooth_l1_loss(guess[:, 0], truth[:, 0], beta=0.1),
            0.2 * functional.binary_cross_entropy_with_logits(guess[:, 1], truth[:, 1]),
            0.4 * functional.binary_cross_entropy_with_logits(guess[:, 2], truth[:, 2]),
        ]
    )


@torch.no_grad()
def _resume(net: GlyphNet, path: Path, ink: torch.Tensor) -> None:
    """Loads an exported net. Export folds the batch norms away, so each is set to change nothing on `ink`."""
    model = onnx.load(path)
    stored = {weights.name: numpy_helper.to_array(weights) for weights in model.graph.initializer}
    *layers, (weight, bias) = (
        [torch.tensor(stored[f"{name}.half"]).float() for name in node.input[1:]]
        for node in model.graph.node
        if node.op_type == "Conv"
    )
    # The alphabet may have grown at its end.
    known = [*range(len(bias) - 5), *range(-5, 0)]
    net.head.bias.fill_(-5)
    net.head.weight[known], net.head.bias[known] = weight, bias
    for (convolution, norm, _), (weight, bias) in zip([*net.shapes, *net.context], layers, strict=True):
        convolution.weight.copy_(weight)
        norm.momentum = 1
        net(ink)
        norm.momentum = 0.1
        norm.weight.copy_((norm.running_var + norm.eps).sqrt())
        norm.bias.copy_(norm.running_mean + bias)


def train(typesetter: Typesetter, steps: int, start: Path | None) -> GlyphNet:
    random = Random(0)
    torch.manual_seed(0)
    net = GlyphNet().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    rate = 2e-3 if start else 5e-3
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.08)
    lines = [typesetter.line(random) for _ in range(2000)]
    if start:
        _resume(net, start, torch.cat([_batch(random, lines)[0] for _ in range(4)]))
    recent = torch.zeros(4)
    for _ in (progress := trange(steps, mininterval=20)):
        # Drawing costs as much as learning, so each line is used a few times.
        lines += [typesetter.line(random) for _ in range(28)]
        del lines[:-60_000]
        ink, texts, styles = _batch(random, lines)
        with torch.autocast("cpu", torch.bfloat16):
            losses = _losses(net(ink.contiguous(memory_format=torch.channels_last)), texts, styles)
        optimizer.zero_grad()
        losses.sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2)
        optimizer.step()
        schedule.step()
        recent = recent.lerp(losses.detach(), 0.01)
        progress.set_postfix_str(str(recent.numpy().round(3)), refresh=False)
    return net.eval()


def export(net: GlyphNet, path: Path) -> None:
    """Writes the net for onnxruntime, with its weights stored at half precision."""
    axes = {"ink": {3: "width"}, "frames": {1: "frames"}}
    example = (torch.zeros(1, 1, HEIGHT, 64),)
    torch.onnx.export(
        net, example, path, input_names=["ink"], output_names=["frames"], dynamic_axes=axes, dynamo=False
    )
    model = onnx.load(path)
    for weights in model.graph.initializer:
        name, half = weights.name, numpy_helper.to_array(weights).astype(np.float16)
        weights.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
        model.graph.node.insert(
            0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
        )
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("font_folders", nargs="+", type=Path)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--start", type=Path, help="an exported net to go on from")
    parser.add_argument("--out", type=Path, default=_DEFAULT_OUT)
    arguments = parser.parse_args()
    export(train(Typesetter(arguments.font_folders), arguments.steps, arguments.start), arguments.out)


if __name__ == "__main__":
    main()
