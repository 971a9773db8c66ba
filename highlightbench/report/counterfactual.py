"""The paper's section 4.2: what changes when only one marker moves."""

from collections.abc import Sequence

from ..scoring import FAILURE_KINDS, VARIANTS
from ..scoring.probes import PROBED_SUBTASK
from .exhibit import BLUE, GRAY, PINK, RED, Column, Estimate, Exhibit, Line, heading
from .results import Case, Result, Test, difference, is_correct, share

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
_COLUMNS = [Column(variant, placement) for placement, variants in PLACEMENTS.items() for variant in variants]


def is_extremum(variants: Sequence[str]) -> Test:
    return lambda case: case.probe is not None and case.variant in variants


def is_presence(marked: bool) -> Test:
    return lambda case: case.subtask in PRESENCE and (case.variant == PRESENCE[case.subtask]) == marked


def accuracy_on(result: Result, test: Test) -> Estimate | None:
    return share(list(filter(test, result.cases)), is_correct)


def shift(result: Result, variants: Sequence[str]) -> Estimate | None:
    """Extremum accuracy under these variants less that on the same tables with no marker."""
    plain = {case.row["table_id"]: case for case in result.where(subtask=PROBED_SUBTASK, variant="n")}
    marked = filter(is_extremum(variants), result.cases)
    return difference(
        [(case, plain[case.row["table_id"]]) for case in marked if case.row["table_id"] in plain]
    )


def failure_kinds(result: Result, **facets: str) -> dict[str, Estimate | None]:
    failed = [case for case in result.where(**facets) if case.probe and case.probe.failure]

    def share_of(kind: str) -> Estimate | None:
        return share(failed, lambda case: failure_kind(case) == kind, result.link(cause=kind, **facets))

    return {kind: share_of(kind) for kind in FAILURE_KINDS}


def failure_kind(case: Case) -> str | None:
    return case.probe.failure if case.probe else None


def exhibits(result: Result) -> list[Exhibit]:
    """The paper's Figures 4, 5, 6a and 6b."""

    def accuracies(subtask: str, *labels: str) -> Line:
        cells = [result.accuracy(subtask=subtask, variant=variant) for variant in VARIANTS]
        return Line(labels or (heading(subtask),), cells)

    def probed(label: str, test: Test) -> Line:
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
            "the wrong row. Marker Hijacked: the marked distractor's value. Logical Failure: any other.",
            ("Variant",),
            [Column(KIND_LABELS[kind]) for kind in FAILURE_KINDS],
            [Line((label,), list(found.values())) for label, found in kinds.items() if any(found.values())],
            (GRAY, PINK, RED, BLUE),
        ),
    ]
