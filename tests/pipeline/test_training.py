"""The parser's training, from wordings to a file that the router loads."""

from random import Random

import pytest
import torch

from highlightbench.pipeline.route.parser import END, Parser, load_parser
from training.router.examples import draw_example
from training.router.generated import generated_wordings
from training.router.net import Net, export
from training.router.train import Checkpoint, draw_data, train
from training.router.wordings import FOLDER, draw, parse_line, read_wordings


def test_a_phrase_brings_its_meaning_and_its_own_slots():
    wording = parse_line("Who has {a|the} $highest C1 $except? => $except C1 $highest row")
    for seed in range(40):
        text, shorthand = draw(wording, Random(seed))
        assert not set("${|}") & set(text + shorthand)
        assert shorthand.endswith("min row" if "lowest" in text or "smallest" in text else "max row")
        assert shorthand.count("not R") == text.count(" R") > 0


def test_the_released_parser_has_learned_the_wordings():
    parser, rng = load_parser(), Random(0)
    wordings = read_wordings(FOLDER / "wordings.txt.xz")[::100] + generated_wordings(4)
    examples = list(filter(None, (draw_example(wording, rng, parser.features) for wording in wordings)))
    known = [one.shorthand in (list(words) for words, _ in parser.parses(one.features)) for one in examples]
    assert sum(known) > 0.9 * len(wordings)


@pytest.mark.filterwarnings("ignore")  # the exporter's
def test_a_trained_net_parses_after_export(tmp_path):
    torch.manual_seed(0)
    lines = ["C1 above N1 => C1 > N1 rows", "R1 on C1 => R1 C1 value"]
    data = draw_data(
        list(map(parse_line, lines)), Checkpoint(features=[""], shorthand=[END], weights={}), Random(0)
    )
    net = Net(data.features, data.shorthand)
    train(net, data, 60, Random(0))
    export(net, data.features, data.shorthand, tmp_path / "parser.zip")
    parser = Parser(tmp_path / "parser.zip")
    for sentence, target in zip(data.sentences, data.targets, strict=True):
        parsed, _ = next(parser.parses([[data.features[n] for n in word if n] for word in sentence]))
        assert list(parsed) == [data.shorthand[n] for n in target[1:-1]]
