import json
from io import BytesIO
from pathlib import Path

import pyarrow.parquet
import pytest
import typst
from PIL import Image

import highlightbench
from highlightbench.table import Docgraph

RESULTS = """
#table(columns: 4, stroke: none, align: (left, center, center, center), inset: (x: 7pt, y: 4pt),
  table.hline(), [*Method*], [*Acc* #sym.arrow.t], [*Error* #sym.arrow.b], [*Cost*], table.hline(),
  [Baseline], [71.1], underline[11.7], [1,240],
  [ResNet-50], table.cell(fill: rgb("fff2a8"))[84.6], [9.41], [--],
  [Swin-T], [*91.0*], text(fill: rgb("d00000"))[17.2], [310 #sym.arrow.t],
  [Ours], [88.3 ± 0.2], [-0.5], [], table.hline())
"""


@pytest.fixture(scope="session")
def typeset():
    """Typst's own tables, which the dataset does not use."""

    def picture(source, dpi=150, setup=""):
        page = f"#set page(width: auto, height: auto, margin: 8pt)\n{setup}\n{source}"
        png = typst.compile(page.encode(), format="png", ppi=dpi, ignore_system_fonts=True)
        return Image.open(BytesIO(png)).convert("RGB")

    return picture


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HIGHLIGHTBENCH_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def results_source():
    return RESULTS


@pytest.fixture(scope="session")
def results(typeset):
    return typeset(RESULTS)


@pytest.fixture(scope="session")
def validation_tables():
    path = next((Path(highlightbench.__file__).parent / "data").glob("synthetic-validation-*.parquet"))
    rows = pyarrow.parquet.read_table(path, columns=["image_id", "image", "docgraph"]).to_pylist()
    tables = {row["image_id"]: row for row in rows}.values()
    return [(row["image"]["bytes"], Docgraph.from_dict(json.loads(row["docgraph"]))) for row in tables]
