"""The paper's section 4.2: what changes when only one marker moves."""

from collections.abc import Iterator, Sequence

from ..scoring import FAILURE_KINDS, VARIANTS
from ..scoring.probes import PROBED_SUBTASK
from .claims import Finding
from .exhibit import BLUE, GRAY, PINK, RED, Column, Estimate, Exhibit, Line, heading, interval_points, points
from .results import Case, CaseTest, JudgedRun, difference, failed, is_correct, is_usable, share, shortfall

CONTROL = "cell_retrieval"
# Each presence question, and the one variant in which its answer is yes.
PRESENCE = {"bold_presence": "Bc", "underline_presence": "Uc", "highlight_presence": "Hc"}
PLACEMENTS = {"No marker": VARIANTS[:1], "Target marked": VARIANTS[1:4], "Distractor marked": VARIANTS[4:]}
KIND_LABELS = {
    "format": "Format Error",
    "coordinate": "Coordinate Error",
    "marker_hijacked": "Marker Hijacked",
    "logical": "Logical Failure",
}
VARIANTS_EXPLAINED = {
    "n": "no marker",
    **{
        f"{letter}{side}": f"{cell} {marked}"
        for side, cell in (("c", "target"), ("i", "distractor"))
        for letter, marked in (("H", "highlighted"), ("U", "underlined"), ("B", "in bold"))
    },
}
EXPLAINED = (
    f"Each table is drawn {len(VARIANTS)} times, with the same questions. Variant n has no markup. "
    "Hc, Uc and Bc highlight, underline or bold the target, which is a column's maximum. Hi, Ui and Bi "
    "do the same to a distractor in that column. Whiskers are 95% intervals."
)
_COLUMNS = [
    Column(variant, placement, VARIANTS_EXPLAINED[variant])
    for placement, variants in PLACEMENTS.items()
    for variant in variants
]


def is_extremum(variants: Sequence[str]) -> CaseTest:
    return lambda case: case.probe is not None and case.variant in variants


def is_presence(marked: bool) -> CaseTest:
    return lambda case: case.subtask in PRESENCE and (case.variant == PRESENCE[case.subtask]) == marked


def headlines(result: JudgedRun) -> dict[str, Estimate | None]:
    """It has no total, because "no" is nearly always right in its presence questions."""
    return {
        f"with {name.lower()}": share(list(filter(is_extremum(variants), result.cases)), is_correct)
        for name, variants in PLACEMENTS.items()
    }


def findings(result: JudgedRun) -> Iterator[Finding]:
    """These rest on usable replies, since another says nothing of what the model saw.

    With no total to lose points from, each counts what it costs on its own questions.
    """
    usable = [case for case in result.cases if is_usable(case)]
    plain = {case.row["table_id"]: case for case in filter(is_extremum(["n"]), usable)}
    misled, helped = (
        [
            (case, plain[table])
            for case in filter(is_extremum(PLACEMENTS[name]), usable)
            if (table := case.row["table_id"]) in plain
        ]
        for name in ("Distractor marked", "Target marked")
    )
    claim = "A marker on the wrong cell pulls its answer away."
    yield from _shift(
        result, "lure/distractor", claim, "falls", "a distractor", [pair[::-1] for pair in misled]
    )
    claim = "It leans on a marker to find the maximum."
    yield from _shift(result, "lure/target", claim, "rises", "the maximum", helped)
    for subtask, variant in PRESENCE.items():
        markup = subtask.removesuffix("_presence")
        there, absent = (
            [case for case in usable if case.subtask == subtask and (case.variant == variant) == marked]
            for marked in (True, False)
        )
        for answer, worse, better in (("no", there, absent), ("yes", absent, there)):
            if gap := shortfall(worse, better):
                evidence = (
                    f"Of its usable replies, {len(failed(there)):,} of {len(there):,} are wrong when the "
                    f"markup is there, and {len(failed(absent)):,} of {len(absent):,} when not."
                )
                topic, claim = f"leans-{answer}/{markup}", f"Asked about {markup}, it leans to {answer}."
                yield Finding(result.number, topic, claim, evidence, gap, gap.value, failed(worse))


def _shift(
    result: JudgedRun, topic: str, claim: str, moves: str, marked: str, pairs: Sequence[tuple[Case, Case]]
) -> Iterator[Finding]:
    """The claim that each pair's first case is right more often than its second."""
    if gap := difference(pairs):
        flipped = [case for pair in pairs if len(failed(pair)) == 1 for case in failed(pair)]
        evidence = (
            f"With {marked} marked, accuracy on a column's maximum {moves} by {points(gap.value)} points "
            f"({interval_points(gap)}) against the same tables with no marker."
        )
        yield Finding(result.number, topic, claim, evidence, gap, gap.value, flipped)


def failure_kinds(result: JudgedRun, **facets: str) -> dict[str, Estimate | None]:
    wrong = [case for case in result.where(**facets) if case.probe and case.probe.failure]

    def share_of(kind: str) -> Estimate | None:
        return share(wrong, lambda case: failure_kind(case) == kind, result.link(cause=kind, **facets))

    return {kind: share_of(kind) for kind in FAILURE_KINDS}


def failure_kind(case: Case) -> str | None:
    return case.probe.failure if case.probe else None


def exhibits(result: JudgedRun) -> list[Exhibit]:
    """The paper's Figures 4, 5, 6a and 6b."""

    def accuracies(subtask: str, *labels: str) -> Line:
        cells = [result.accuracy(subtask=subtask, variant=variant) for variant in VARIANTS]
        return Line(labels or (heading(subtask),), cells)

    def probed(label: str, test: CaseTest) -> Line:
        return Line(
            (label,), [share(result.where(subtask=PROBED_SUBTASK, variant=v), test) for v in VARIANTS]
        )

    kinds = {"All variants": failure_kinds(result)} | {v: failure_kinds(result, variant=v) for v in VARIANTS}
    stem, of = f"counterfactual-{result.number + 1}", f"{result.name} on {result.subset}"
    return [
        Exhibit(
            f"{stem}-extremum",
            "bars",
            "Does a marker steer the answer?",
            f"Exact match (%) of {of}, asked for a column's maximum. The control only reads the target cell.",
            ("Subtask",),
            _COLUMNS,
            [accuracies(PROBED_SUBTASK), accuracies(CONTROL, f"{heading(CONTROL)} (control)")],
            (BLUE, GRAY),
        ),
        Exhibit(
            f"{stem}-probes",
            "bars",
            "Where does the predicted maximum land?",
            f"Share (%) of the extremum answers of {of} that give the maximum, or the marked value.",
            ("Probe",),
            _COLUMNS,
            [
                probed("Value correct", lambda case: bool(case.probe and case.probe.value_correct)),
                probed("Marker hit", lambda case: bool(case.probe and case.probe.marker_hit)),
            ],
            (BLUE, RED),
        ),
        Exhibit(
            f"{stem}-presence",
            "heatmap",
            "Does it report the marker?",
            f"Exact match (%) of {of}, asked whether the target has a markup. Always saying no would fail "
            "just one variant in each row.",
            ("Subtask", "Gold"),
            _COLUMNS,
            [accuracies(name, heading(name), f"yes only in {variant}") for name, variant in PRESENCE.items()],
        ),
        Exhibit(
            f"{stem}-failures",
            "stack",
            "Why did extremum answers fail?",
            f"Share (%) of the failed extremum answers of {of}. Coordinate Error: the right value with "
            "the wrong row. Marker Hijacked: the marked distractor's value. Logical Failure: any other. "
            "These are the paper's names. A misreading can land on the marked value too, so only a fall in "
            "accuracy shows that a marker steers.",
            ("Variant",),
            [Column(KIND_LABELS[kind]) for kind in FAILURE_KINDS],
            [Line((label,), list(found.values())) for label, found in kinds.items() if any(found.values())],
            (GRAY, PINK, RED, BLUE),
        ),
    ]
