import re

import pytest

from highlightbench.table import Cell, Docgraph

# A cell is its text, then its markups in braces. A header that ends in `>` is continued by the next cell.
TABLES = {
    "detection": (
        2,
        """
        Method | COCO> | | VOC> | | Latency (ms) {arrow=down}
         | AP {arrow=up} | AR {arrow=up} | AP {arrow=up} | AP50 {arrow=up} |
        Faster R-CNN [12] | 37.4 | 51.2 {color=red} | 55.1 | 80.3 | 48
        RetinaNet | 36.5 | 53.9 | 54.0 {highlight=green} | 78.8 | 41 {underline}
        YOLOv5-s | 33.2 | - | 50.7 | 76.1 {arrow=down} | 9 {bold}
        YOLOv5-l | 44.8 {underline} | 58.3 | 61.5 | 84.6 {bold} | 44
        DETR | 42.0 {highlight=yellow} | 57.4 {highlight=yellow} | N/A | 82.9 | 62
        Deformable DETR | 43.6 | 60.1 {bold} | 60.2 {bold} | 83.5 {arrow=up} |
        Ours {bold} | 46.1 {bold} | 59.7 | 63.8 | 85.0 {highlight=yellow} | 53
        """,
    ),
    "models": (
        1,
        """
        Model | Recall {arrow=up} | Cost {arrow=down} | Score {arrow=up}
        Ash | 71.5 | 310 | 15.2
        Beech | 84.0 {bold} | 520 | 14.2
        Elm | 68.2 {highlight=yellow} | 380 | 17.3 {underline}
        Larch | 77.3 | 650 | 21.1 {bold}
        """,
    ),
    "tricky": (
        1,
        """
        Model | Top-1 | Top-5 | Mean | Best | Params (M) | Error rate {underline}
        Supervised
        ResNet-5O | 76.1 | 92.9 {bold} | 84.5 | 77.0 | 25.6 | 7.1
        RED-Net | 78.3 {bold} | 94.1 | 86.2 {color=blue} | 79.2 | 44.5 | 5.9
        Mean Teacher | 72.4 | 90.8 | 81.6 | 73.3 {underline} | 11.7 | 9.2
        Self-supervised
        BEST-RQ | 81.8 | 95.6 {bold} | 88.7 | 82.1 | 86.6 | 4.4 {highlight=gray}
        ViT-B/16 | 79.9 {bold} | 95.0 | 87.4 | 83.0 | 88.2 | 5.0
        Random forest | 41.0 | 63.5 | 52.3 | 41.9 | 0.4 | 36.5
        """,
    ),
}


def make_table(header_rows, text):
    cells = []
    for row, line in enumerate(text.strip().splitlines()):
        for column, written in enumerate(line.split("|")):
            words, _, notes = written.strip().partition("{")
            marks = {name: value or True for name, value in re.findall(r"(\w+)=?(\w*)", notes)}
            if words:
                span = 1 + words.endswith(">")
                cells.append(Cell(row, column, 1, span, words.strip(" >"), **marks))
    return Docgraph((700, 300), header_rows, 1, tuple(cells))


@pytest.fixture(scope="session")
def tables():
    return {name: make_table(*table) for name, table in TABLES.items()}
