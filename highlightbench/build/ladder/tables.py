"""One table of the ladder with its questions, seeded by its name alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from PIL import ImageColor

from ...dials import DIALS, LEVELS
from ...subtasks import Slots
from ...table import Docgraph, Filter
from ...table.colors import color_name
from ..fairness import Scene, has_idle_filter
from ..pose import YES_NO_KEYS, Question, Request, pose
from ..synthetic.style import VARIABLE_TYPEFACE, Style
from ..synthetic.tables import HELD_OUT_SPLITS, Table
from ..synthetic.typeset import typeset
from .colors import RAMPS, ramp
from .content import invent_content
from .marks import graded_marks, plain_marks
from .rungs import RUNGS, Rung

# Each rung once, in an order of which any start holds the dials and the levels about evenly.
RUNG_ORDER = [
    (dial, LEVELS[(turn + place) % len(LEVELS)])
    for turn in range(len(LEVELS))
    for place, dial in enumerate(DIALS)
]

# A rung with lookups has three tables to another's one, and so about as many questions.
ROUND = [rung for turn in range(3) for rung in RUNG_ORDER if turn == 0 or RUNGS[rung].lookup]

_LOOKUP_PERIOD = 9
_ATTEMPTS = 12
_TYPEFACES = ("New Computer Modern", "STIXGeneral", VARIABLE_TYPEFACE)
_MEANINGS = (
    "reproduced by us",
    "released with code",
    "averaged over five seeds",
    "obtained with extra data",
    "statistically significant",
    "measured on a subset",
    "tuned on validation data",
    "verified by a third party",
)
_LEGEND_NAMES = {"highlight": "Highlighted", "bold": "Bold", "underline": "Underlined"}
_LEGEND_FORMS = ("{} values are {}.", "{}: {}.")
_OTHER_QUANTITIES = ("took longer to train", "used more memory", "had more training data")


def table_in_order(split: str, seed: int, index: int) -> Table:
    """The table at an index of the whole config, in which the rungs take turns."""
    rounds, place = divmod(index, len(ROUND))
    rung = ROUND[place]
    return ladder_table(split, seed, *rung, rounds * ROUND.count(rung) + ROUND[:place].count(rung))


def ladder_table(split: str, seed: int, dial: str, level: int, index: int, more: Sequence[str] = ()) -> Table:
    """The table at an index of a rung, with its questions. With `more` subtasks, it is never a lookup."""
    name = f"ladder-{split}-{seed}-{dial}-{level}-{index:04d}"
    rng, rung = Random(name), RUNGS[dial, level]
    if rung.lookup and not more:
        index, place = divmod(index, _LOOKUP_PERIOD)
        if place != _LOOKUP_PERIOD // 2:
            rung = replace(rung.for_lookup(), kinds=tuple(rng.sample(rung.kinds, min(1, len(rung.kinds)))))
    audited = bool(rung.audit) and index % 4 == 3
    turns = [options.split("|") for options in (*(rung.audit if audited else rung.questions), *more)]
    asked = [options[index % len(options)] for options in turns]
    # A yes/no question comes on every second or fourth table, and its answer alternates there.
    truth = (index // (4 if audited else 2) + level + list(DIALS).index(dial)) % 2 == 0
    while True:
        graph, style, hints = _design(rng, rung, audited)
        scene = Scene(graph, definitions=rung.definitions)
        requests = [_request(name, rng.choice(hints), truth) for name in asked]
        questions = list(_questions(requests, scene, rng, split in HELD_OUT_SPLITS))
        if len(questions) == len(requests):
            return Table(name, *typeset(graph, style), questions, f"{dial}-{level}", style)


def _design(rng: Random, rung: Rung, audited: bool) -> tuple[Docgraph, Style, list[Slots]]:
    """The marked table, its look, and for each of its marks the slots that name it."""
    graph, metric = invent_content(rng, rung.rows, rung.columns)
    hue, title = rng.choice(list(RAMPS)), f"Table {rng.randint(1, 9)}: {metric} by dataset."
    # Other marks stay plain to see only on the palest vivid fill.
    fill = rung.fills[0] if len(rung.kinds) > 1 else rng.choice(rung.fills)
    exact = {"highlight": fill, "color": rung.inks[0] if "highlight" in rung.kinds else rng.choice(rung.inks)}
    colors = {kind: color_name(ImageColor.getrgb(color)) for kind, color in exact.items()}
    style = Style(
        typeface=VARIABLE_TYPEFACE if rung.weights or "bold" in rung.kinds else rng.choice(_TYPEFACES),
        size=rung.size,
        row_height=rung.row_height or rng.uniform(1.5, 1.7),
        padding=rng.uniform(0.5, 0.7),
        margin=rng.uniform(0.5, 0.9),
        rules=rung.rules or rng.choice(["booktabs", "booktabs", "partial"]),
        align="center",
        small_spreads=False,
        centered_sections=False,
        header_tint=None,
        striped=False,
        colors={kind: {colors[kind]: color} for kind, color in exact.items()},
        bold=rung.bold,
        underline=rung.underline,
        shades=ramp(hue, rung.shades) if rung.shades else (),
        weights=rung.weights,
        caption_above=rng.random() < 0.6,
        exact_colors=True,
    )
    if rung.shades or rung.weights:
        grade, cells = ("shade", "Darker cells") if rung.shades else ("weight", "Cells in heavier type")
        meaning = (
            "should be the larger ones of their column"
            if audited
            else f"mark runs that {rng.choice(_OTHER_QUANTITIES)}"
        )
        graph = graph.with_marks(graded_marks(rng, graph, rung, hue, audited))
        return replace(graph, caption=f"{title} {cells} {meaning}."), style, [Slots(grade=grade)]
    kinds = [rng.choice(rung.kinds[:3])] if audited else list(rung.kinds)
    graph = graph.with_marks(plain_marks(rng, graph, rung, colors, kinds[0] if audited else None))
    meanings: tuple[tuple[str, str], ...] = ()
    if rung.legend:
        meanings = tuple(zip(rng.sample(kinds, len(kinds)), rng.sample(_MEANINGS, len(kinds)), strict=True))
        form = rng.choice(_LEGEND_FORMS)
        legend = " ".join(form.format(_LEGEND_NAMES[kind], meaning) for kind, meaning in meanings)
        graph = replace(graph, caption=f"{title} {legend}")
    hint = Slots(steps=rung.operations, meanings=meanings)
    return graph, style, [replace(hint, marks=(Filter(kind),)) for kind in kinds]


def _request(name: str, hint: Slots, truth: bool) -> Request:
    subtask, _, scope = name.partition("@")
    if subtask == "consistency_probing":
        hint = replace(hint, order="largest")
    return Request(subtask, hint, truth, scope or None)


def _questions(requests: list[Request], scene: Scene, rng: Random, test: bool) -> Iterator[Question]:
    """A question for each request, until one cannot be met. No two have the same answer."""
    answers: list[object] = []
    for request in requests:
        for _ in range(_ATTEMPTS):
            question = pose(request, scene, rng, test)
            if question is None:
                return
            if question.answer not in answers and _is_clear(question, scene.graph):
                break
        else:
            return
        answers.append(question.answer)
        yield question


def _is_clear(question: Question, graph: Docgraph) -> bool:
    if not question.subtask.reads_clearly(question.text):
        return False
    # A yes/no question is exempt: without a condition, it would often have the same answer by chance.
    return bool(YES_NO_KEYS & question.answer.keys()) or not has_idle_filter(question.plan, graph)
