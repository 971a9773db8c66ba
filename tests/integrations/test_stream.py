from collections import Counter

import pytest
from datasets.distributed import split_dataset_by_node
from PIL import ImageDraw
from torch.utils.data import DataLoader

import highlightbench as hb


def pixels(rows):
    return sorted((row["id"], hash(row["image"].tobytes())) for row in rows)


@pytest.fixture(scope="module")
def expected():
    return pixels(hb.generate(tables=6, seed=3))


def test_a_shuffled_stream_has_the_same_rows(expected):
    assert pixels(hb.generate(tables=6, seed=3).shuffle(seed=0, buffer_size=8)) == expected


@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_and_their_workers_repeat_nothing(expected, ranks):
    stream = hb.generate(tables=6, seed=3).shuffle(seed=0, buffer_size=8)
    peeked = iter(stream)
    next(peeked)  # Its threads may still be at work when the workers fork.
    shares = [split_dataset_by_node(stream, rank, ranks) for rank in range(ranks)]
    loaders = [DataLoader(share, batch_size=None, num_workers=2, timeout=120) for share in shares]
    assert pixels(row for loader in loaders for row in loader) == expected


def test_the_stream_has_the_datasets_features():
    stream = hb.generate(tables=1)
    assert stream.features == hb.load_dataset(split="validation").features
    mapped = stream.map(lambda row: {"prompt": row["question"]}, remove_columns=stream.column_names)
    assert list(next(iter(mapped))) == ["prompt"]


def test_the_chosen_rungs_take_turns():
    rows = hb.generate(8, dial=["ink", "fill"], level=range(1, 3))
    rungs = {row["table_id"]: row["variant"] for row in rows}
    assert Counter(rungs.values()) == dict.fromkeys(["ink-1", "ink-2", "fill-1", "fill-2"], 2)


@pytest.mark.parametrize(
    "rungs", [{"dial": []}, {"dial": ["ink", "inks"]}, {"level": "1"}, {"level": [[1]]}, {"level": 0}]
)
def test_an_unknown_rung_is_refused(rungs):
    with pytest.raises(hb.InputError, match="one or more of"):
        hb.generate(1, **rungs)


def test_changing_one_rows_image_in_place_leaves_the_others(expected):
    drawn, shrunk, *others = hb.generate(tables=1, seed=3)
    ImageDraw.Draw(drawn["image"]).rectangle((0, 0, 50, 50), "red")
    shrunk["image"].thumbnail((10, 10))
    assert drawn["image"].getpixel((1, 1)) == (255, 0, 0)
    assert set(pixels(others)) < set(expected)
