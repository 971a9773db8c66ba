import json
from dataclasses import replace
from random import Random

import datasets
import numpy as np
import pytest
from PIL import Image, ImageColor

import highlightbench as hb
from highlightbench.build.rows import FEATURES, validate_row
from highlightbench.build.store import png_bytes
from highlightbench.build.synthetic.palette import COLORS
from highlightbench.build.synthetic.style import TYPEFACES, choose_style
from highlightbench.build.synthetic.typeset import typeset
from highlightbench.cli import main
from highlightbench.images import open_image
from highlightbench.table import Cell, Docgraph
from highlightbench.table.colors import color_name, is_easily_named


def test_fresh_rows_are_valid_repeatable_and_never_test_tables(stored):
    rows = list(hb.generate(tables=12, seed=0))
    assert len(rows) == 126 and list(rows[0]) == list(FEATURES)
    for row in rows:
        validate_row(row)
    assert rows[:21] == list(hb.generate(tables=2, seed=0))
    others = [
        *hb.generate(tables=12, seed=1),
        *stored["synthetic", "test"],
        *stored["synthetic", "validation"],
    ]
    for key in ("id", "docgraph"):
        assert not {row[key] for row in rows} & {row[key] for row in others}


def test_a_huge_stream_starts_at_once():
    assert next(iter(hb.generate(tables=10**12)))["image"].mode == "RGB"


def test_dataloader_workers_share_the_tables():
    from torch.utils.data import DataLoader

    stream = hb.generate(tables=5, seed=3)
    loaded = [row["id"] for row in DataLoader(stream, batch_size=None, num_workers=2)]
    assert sorted(loaded) == [row["id"] for row in stream]


@pytest.mark.parametrize("arguments", [{"tables": -1}, {"tables": 2.5}, {"seed": None}])
def test_bad_arguments_are_named(arguments):
    with pytest.raises(hb.InputError, match=next(iter(arguments))):
        hb.generate(**arguments)


def test_every_shade_has_its_name_beyond_doubt():
    for name, options in (pair for colors in COLORS.values() for pair in colors.items()):
        for rgb in map(ImageColor.getrgb, options):
            assert color_name(rgb) == name and is_easily_named(rgb), (name, rgb)


def test_each_typeface_is_its_own_and_has_a_bold():
    def ink(typeface, bold):
        graph = Docgraph((0, 0), 1, 0, (Cell(0, 0, text="#panic() 84.6 *x*", bold=bold),))
        image, _ = typeset(graph, replace(choose_style(Random(0), graph, small=True), typeface=typeface))
        return int((255 - np.asarray(image, int)).sum())

    regular = [ink(typeface, False) for typeface in TYPEFACES]
    assert len(set(regular)) == len(TYPEFACES)
    assert all(ink(typeface, True) > 1.05 * plain for typeface, plain in zip(TYPEFACES, regular, strict=True))


@pytest.mark.parametrize("levels", [2, 6, 256])
def test_stored_images_are_lossless(levels):
    image = Image.fromarray(255 - np.random.default_rng(0).integers(levels, size=(40, 40, 3), dtype=np.uint8))
    assert open_image(png_bytes(image)).tobytes() == image.tobytes()


def test_a_rebuilt_folder_gives_the_new_rows_and_keeps_its_other_config(tmp_path, capsys):
    out = ["--out", str(tmp_path / "set"), "--json", "--replace"]
    assert main(["build", "counterfactual", "--tables", "1", *out]) == 0
    for seed in (1, 2):
        assert main(["build", "synthetic", "--tables", "2", "--seed", str(seed), *out]) == 0
        loaded = datasets.load_dataset(out[1], split="test", cache_dir=str(tmp_path / "cache"))
        assert loaded[0]["table_id"] == f"synthetic-test-{seed}-0000"
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["splits"]["test"] == {
        "images": 2,
        "questions": 21,
    }
    assert (
        len(datasets.load_dataset(out[1], "counterfactual", split="test", cache_dir=str(tmp_path / "cache")))
        == 35
    )
    assert len(list((tmp_path / "set/data").iterdir())) == 3
    # Two configs are never scored as one set.
    assert main(["run", "--config", out[1], "--out", str(tmp_path / "run")]) == 2
    assert "several sets" in capsys.readouterr().err


def test_someone_elses_readme_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "README.md").write_text("# Mine\n")
    assert main(["build", "synthetic", "--tables", "1", "--out", str(tmp_path)]) == 2
    assert "choose another folder" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["# Mine\n"]
