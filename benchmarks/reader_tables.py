"""Invented tables with known gold, for typesetters that the dataset does not use."""

from dataclasses import replace
from random import Random

from highlightbench.table import Cell, Docgraph

_NAMES = [
    "ResNet-50",
    "ViT-B/16",
    "Swin-T",
    "BERT-large",
    "GPT-4o",
    "Llama 3 8B",
    "Ours",
    "Ours (full)",
    "Baseline",
    "Random forest",
    "XGBoost",
    "LightGBM",
    "U-Net",
    "DeepLabv3+",
    "w/o attention",
    "+ dropout",
    "T5-small",
    "Mistral-7B",
    "CLIP",
    "DINOv2",
    "YOLOv8",
    "Faster R-CNN",
    "k-NN",
    "SVM",
    "LSTM",
    "Human",
    "Qwen2.5-VL",
    "InternVL",
    "Phi-3 mini",
    "Gemma 2",
    "Portugal",
    "New Zealand",
    "Illinois",
    "Q1 2024",
    "Control",
    "Site 11",
    "Wav2Vec 2.0",
    "MAE [12]",
    "Logistic regression",
    "EfficientNet-B0",
    "PaLI-X",
    "LoRA (r=8)",
]
_METRICS = [
    "Acc",
    "Acc.",
    "F1",
    "AP",
    "AP50",
    "mIoU",
    "BLEU",
    "ROUGE-L",
    "Top-1",
    "Top-5",
    "Recall",
    "Precision",
    "AUC",
    "MSE",
    "MAE",
    "PSNR",
    "SSIM",
    "FID",
    "WER",
    "EM",
    "Time (s)",
    "Params (M)",
    "Error (%)",
    "R@1",
    "Avg.",
    "Revenue",
    "Units sold",
    "Score",
    "MMLU",
    "GSM8K",
    "Latency",
    "Dev",
    "Test",
]
_SETS = [
    "COCO",
    "ImageNet",
    "CIFAR-10",
    "SQuAD",
    "In domain",
    "Zero-shot",
    "Few-shot",
    "English",
    "Small",
    "Large",
    "Supervised",
    "Wiki",
]
_MISSING = ("–", "-", "—", "N/A", "")


def invent_table(random: Random) -> Docgraph:
    """A table of 3 to 14 rows and 2 to 9 data columns, with some of the five markups."""
    grouping = random.choices(["none", "labels", "sections"], [70, 17, 13])[0]
    labels = 1 + (grouping == "labels")
    cells, header_rows, width = _header(random, labels)
    formats = [_format(random) for _ in range(width)]
    if random.random() < 0.6:
        formats = formats[:1] * width
    sizes = (
        [random.randint(3, 14)] if grouping == "none" else random.choices([2, 3, 4], k=random.randint(2, 3))
    )
    names, row = random.sample(_NAMES, sum(sizes)), header_rows
    missing, missing_rate = random.choice(_MISSING), random.choice([0, 0, 0.08])
    markups = random.sample(
        ["bold", "underline", "highlight", "color", "arrow"], random.choice([0, 1, 2, 2, 3])
    )
    for size, group in zip(sizes, random.sample(_SETS, len(sizes)), strict=True):
        if grouping == "sections":
            cells.append(Cell(row, 0, column_span=labels + width, text=group))
            row += 1
        if grouping == "labels":
            cells.append(Cell(row, 0, row_span=size, text=group))
        for _ in range(size):
            cells.append(Cell(row, labels - 1, text=names.pop()))
            for index, (low, high, form) in enumerate(formats):
                if index and random.random() < missing_rate:
                    cells.append(Cell(row, labels + index, text=missing))
                else:
                    text = form.format(random.uniform(low, high), random.uniform(0, 3))
                    cells.append(_marked(random, Cell(row, labels + index, text=text), markups))
            row += 1
    if grouping != "sections" and random.random() < 0.12:
        cells = [
            replace(cell, highlight="gray") if cell.row == row - 1 and cell.column >= labels - 1 else cell
            for cell in cells
        ]
    return Docgraph((0, 0), header_rows, labels, tuple(cells))


def _header(random: Random, labels: int) -> tuple[list[Cell], int, int]:
    depth, bold, arrows = random.choice([1, 1, 2]), random.random() < 0.6, random.random() < 0.3
    corner = ["Setting", random.choice(["Method", "Model", "Name"])][-labels:]
    cells = [Cell(0, column, depth, text=text, bold=bold) for column, text in enumerate(corner)]
    leaves = random.sample(_METRICS, random.randint(2, 8 if depth == 1 else 3))
    if depth == 2:
        sets = random.sample(_SETS, random.randint(2, 3))
        cells += [
            Cell(0, labels + index * len(leaves), 1, len(leaves), text, bold=bold)
            for index, text in enumerate(sets)
        ]
        leaves *= len(sets)
    for column, text in enumerate(leaves, labels):
        arrow = random.choice(["up", "down"]) if arrows else None
        cells.append(Cell(depth - 1, column, text=text, bold=bold, arrow=arrow))
    return cells, depth, len(leaves)


def _format(random: Random) -> tuple[float, float, str]:
    formats = {
        (5, 99, "{:.1f}"): 8,
        (5, 99, "{:.2f}"): 4,
        (0, 1, "{:.3f}"): 3,
        (10, 99, "{:.1f} ± {:.1f}"): 2,
        (1, 99, "{:.1f}%"): 2,
        (1, 400, "{:.0f}"): 2,
        (500, 90000, "{:,.0f}"): 1,
        (-9, 9, "{:.2f}"): 1,
    }
    return random.choices(list(formats), list(formats.values()))[0]


def _marked(random: Random, cell: Cell, markups: list[str]) -> Cell:
    choices = {
        "bold": [True],
        "underline": [True],
        "highlight": ["yellow", "yellow", "green", "blue", "orange", "pink", "purple", "gray"],
        "color": ["red", "blue", "green", "orange", "purple"],
        "arrow": ["up", "down"],
    }
    return replace(cell, **{name: random.choice(choices[name]) for name in markups if random.random() < 0.11})
