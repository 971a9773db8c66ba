"""A report in a few lines, for a terminal."""

from collections.abc import Iterator

from .cause_findings import hidden_faults
from .contents import Report, Summary
from .diagnosis import Diagnosis
from .exhibit import interval_points, points


def diagnosis_in_words(report: Report) -> list[str]:
    """For each run: its findings, with the points lost to each cause and the reaches where it has them.

    These are the page's own findings, so a cause is named only if it passes the page's test.
    """
    blocks = [["", *_summary(summary)] for summary in report.summaries]
    return [line for block in blocks for line in block][1:]


def _summary(summary: Summary) -> Iterator[str]:
    result, diagnosis = summary.result, summary.diagnosis
    scores = ", ".join(f"{points(score.value)}% {label}" for label, score in summary.headlines.items())
    finds = "accuracy on a column's maximum is " if result.is_counterfactual else ""
    yield f"{result.name} on {result.subset}" + (
        f": {finds}{scores}" if scores and not summary.reaches else ""
    )
    yield from (f"  {caution}" for caution in summary.cautions)
    if diagnosis and not diagnosis.text:
        yield from _causes(summary, diagnosis)
    else:
        yield from (f"  {finding.claim} {finding.evidence}" for finding in summary.findings)
    if summary.verdict:
        yield f"  {summary.verdict}"
    if summary.reaches:
        yield "  Reach, from 0 to 6 (95% interval):"
        yield from (f"    {found.dial:<11}{found.number:<17} {found.words}" for found in summary.reaches)


def _causes(summary: Summary, diagnosis: Diagnosis) -> Iterator[str]:
    found = {finding.topic: finding for finding in summary.findings}
    yield "  Points lost (95% intervals for the causes together):"
    for name, lost in sorted(diagnosis.estimates.items(), key=lambda item: -item[1].value):
        # A fault with one markup can stand out among its own questions and not among all.
        narrower = (finding.claim for topic, finding in found.items() if topic.startswith(f"{name}/"))
        verdict = found[name].claim if name in found else next(narrower, "not established")
        yield f"    {name:<11}{points(lost.value):>5}  {f'({interval_points(lost)})':<16} {verdict}"
    if caveat := hidden_faults(diagnosis):
        yield f"  {caveat}"
    unseen = [finding for topic, finding in found.items() if topic.startswith("seeing/")]
    unseen.sort(key=lambda finding: -finding.estimate.value)
    for label, finding in zip(["Weakest markup", *["Also missed"] * len(unseen)], unseen, strict=False):
        lost = finding.estimate
        yield (
            f"  {label}: {finding.topic.removeprefix('seeing/')}. Seeing costs {points(lost.value)} points "
            f"({interval_points(lost)}) on the {lost.n:,} questions about it alone."
        )
    if not unseen:
        yield "  Weakest markup: none is established."
    for topic, finding in found.items():
        if topic not in diagnosis.causes and not topic.startswith("seeing/"):
            yield f"  {finding.claim} {finding.evidence}"
