"""The page in a real browser."""

import base64
import re
import shutil

import pypdfium2
import pytest

from benchmarks.planted import Fault, Solver
from highlightbench.report import build_report, write_page
from highlightbench.scoring import RUNGS, judge
from highlightbench.subtasks import SUBTASKS
from highlightbench.table import Docgraph, Plan, execute

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

MARKUP_AS_REPLY = "</script><img src=x onerror=\"document.title='ran'\"><!-- &amp; \u2028 {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of some runs, and afterwards checks that it raised nothing and fetched nothing."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or problems.append(sent.url))

    def visit(*runs):
        write_page(build_report(runs), tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield visit
    page.close()
    assert problems == []


def test_failures_are_filtered_paged_and_linked_to(solve, fails_if, visit):
    wrong = fails_if(lambda row: row["subtask"] in ("cell_retrieval", "bold_presence"))
    page = visit(solve(lambda row: "Three." if row["subtask"] == "marker_counting" else wrong(row)))
    count = page.locator("#count")
    expect(count).to_have_text("1 to 10 of 72 failures")
    page.select_option("[name=reason]", "wrong")
    expect(count).to_have_text("1 to 10 of 48 failures")
    page.select_option("[name=subtask]", "bold_presence")
    expect(count).to_have_text("1 to 10 of 24 failures")
    page.click("#next")
    page.click("#more")
    expect(count).to_have_text("21 to 24 of 24 failures")
    expect(page.locator(".case .subtask")).to_have_text(["Bold presence"] * 4)
    page.locator("li", has_text="no usable answer").get_by_text("See cases").click()
    expect(page.locator(".case .output")).to_have_text(["Three."] * 10)
    expect(count).to_be_in_viewport()
    page.reload()
    expect(count).to_have_text("1 to 10 of 24 failures")
    page.click("#clear")
    expect(count).to_have_text("1 to 10 of 72 failures")


def test_the_outline_lies_on_the_evidence_cell(solve, fails_if, visit):
    run = solve(fails_if(lambda row: row["subtask"] == "cell_retrieval"), limit=60)
    row = next(row for row in run.load_rows() if row["subtask"] == "cell_retrieval")
    graph = Docgraph.from_json(row["docgraph"])
    [cell] = execute(Plan.from_json(row["plan"]), graph).evidence
    case = visit(run).locator(".case").first
    expect(case.locator(".picture img")).to_have_js_property("naturalWidth", graph.size[0])
    image, outline = (case.locator(part).bounding_box() for part in ("img", ".evidence"))
    left, top = outline["x"] - image["x"], outline["y"] - image["y"]
    edges = (left, top, left + outline["width"], top + outline["height"])
    assert [edge * graph.size[0] / image["width"] for edge in edges] == pytest.approx(cell.box, abs=1.5)
    assert [case.locator(part).text_content() for part in (".question", ".gold")] == [
        row["question"],
        row["answer"],
    ]


def test_a_users_own_set_shows_its_text_as_text(solve, own_set, visit):
    page = visit(solve(lambda row: MARKUP_AS_REPLY, own_set, model="<u>mine"))
    assert page.locator(".output").all_text_contents() == [MARKUP_AS_REPLY] * 3
    expect(page.locator(".question").first).to_have_text("How many <b>cells</b>?")
    expect(page.locator("h1")).to_have_text("Where <u>mine fails")
    expect(page.locator(".case img").first).to_have_js_property("naturalWidth", 80)
    expect(page.locator("#filters select:visible")).to_have_count(2)  # the finding and the reason
    assert page.title() == "Where <u>mine fails · HighlightBench"


def test_a_long_reply_keeps_its_end(solve, own_set, visit):
    output = (
        visit(solve(lambda row: "x" * 40_000 + "the end", own_set)).locator(".output").first.text_content()
    )
    assert "36,007 characters left out" in output and output.endswith("the end")


def test_several_runs_fit_a_phone(solve, fails_if, visit):
    solver = fails_if(lambda row: len(row["question"]) % 2)
    page = visit(
        solve(solver, limit=60),
        solve(solver, limit=60, condition="text"),
        solve(solver, "counterfactual", 70),
    )
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.select_option("[name=run]", "2")
    expect(page.locator(".case .run").first).to_have_text("scripted · counterfactual, the first 70 questions")
    for name in ("differences-1", "format-errors", "families"):
        card = page.locator(f"#{name}").bounding_box()
        numbers = page.locator(f"#{name} td b").evaluate_all(
            "all => all.map(b => b.getBoundingClientRect().right)"
        )
        assert len(numbers) >= 6 and min(numbers) > 0 and max(numbers) <= card["x"] + card["width"]
    small = page.locator(".case img").first
    small.click()
    large = page.locator("dialog img")
    assert large.bounding_box()["width"] == large.evaluate("image => image.naturalWidth") > 390
    page.get_by_role("button", name="Close").click()
    expect(large).to_be_hidden()


@pytest.fixture(scope="module")
def weak_at_bold(solve, fails_if):
    return solve(fails_if(lambda row: row["markup"] == "bold" or row["subtask"] == "rank_selection"))


def test_the_list_follows_the_address_back_and_forward(weak_at_bold, visit):
    page = visit(weak_at_bold)
    count, markup = page.locator("#count"), page.locator("[name=markup]")
    everything = count.text_content()
    markup.select_option("bold")
    page.click("#next")
    assert page.url.endswith("#failures?markup=bold&page=2")
    page.reload()
    expect(count).to_contain_text("11 to 20 of")
    page.go_back()
    expect(count).to_contain_text("1 to 10 of")
    expect(markup).to_have_value("bold")
    page.go_back()
    expect(count).to_have_text(everything)
    expect(markup).to_have_value("")
    page.goto(f"{page.url}#failures?markup=bold&page=9999")
    expect(page.locator("#next")).to_be_disabled()
    expect(page.locator(".case").first).to_be_visible()


def test_the_keyboard_follows_the_eye(weak_at_bold, visit):
    page = visit(weak_at_bold)
    for control in (
        page.get_by_text("See cases").first,
        page.get_by_text("See cases").first,
        page.locator("#more"),
    ):
        control.press("Enter")
        expect(page.locator("#count")).to_be_focused()
        expect(page.locator("#count")).to_be_in_viewport()


def test_cases_are_found_by_id_and_by_text_and_names_are_explained(weak_at_bold, visit):
    row = next(row for row in weak_at_bold.load_rows() if row["subtask"] == "rank_selection")
    page = visit(weak_at_bold)
    search = page.get_by_label("Search")
    search.press_sequentially(row["id"][-7:])
    search.press("Enter")
    expect(page.locator(".case .id")).to_have_text([row["id"]])
    expect(page.locator(".case .asks")).to_contain_text(SUBTASKS["rank_selection"].asks)
    expect(page.locator("#subtasks")).to_contain_text(SUBTASKS["bold_presence"].asks)
    search.fill(row["question"][:60].upper())
    expect(page.locator(".case .id").first).to_have_text(row["id"])
    page.go_back()
    expect(search).to_have_value("")


def test_the_pipelines_failures_are_filtered_by_stage(solve, fails_if, visit):
    run = solve(fails_if(lambda row: True), limit=5)
    stages = ["routing", "routing", "perception", "routing", "perception"]
    run.info["notes"]["stages"] = {
        answer.id: stage for answer, stage in zip(run.answers, stages, strict=True)
    }
    run.scores["attribution/routing"] = 0.6
    page = visit(run)
    page.select_option("[name=stage]", "routing")
    expect(page.locator(".case .stage")).to_have_text(["Routing"] * 3)
    page.locator("#pipeline-stages svg a").first.click(position={"x": 5, "y": 5})
    expect(page.locator(".case .stage")).to_have_text(["Perception"] * 2)


def test_print_keeps_the_answer_of_a_long_reply(solve, own_set, visit):
    page = visit(solve(lambda row: "Let me think.\n" * 100 + '{"count": 4711}', own_set))
    with pypdfium2.PdfDocument(page.pdf()) as document:
        assert "".join(sheet.get_textpage().get_text_range() for sheet in document).count("4711") == 3


def test_a_finding_leads_to_its_cases_with_each_rung(solve, visit):
    run = solve(
        Solver((Fault("blind", 1, "underline"), Fault("slips", 0.1))), "diagnostic", system="Be brief."
    )
    rows, by_question = run.load_rows(), {}
    for row, answer in zip(rows, run.answers, strict=True):
        by_question.setdefault((row["table_id"], row["plan"]), []).append(
            (row, judge(answer.prediction, row["answer"]))
        )
    flipped = [rungs for rungs in by_question.values() if rungs[0][1].correct != rungs[1][1].correct]
    behind = [rungs for rungs in flipped if rungs[0][0]["markup"] == "underline"]
    behind.sort(key=lambda rungs: rungs[0][1].correct)
    page = visit(run)
    page.locator("li", has_text="It fails to see underline.").get_by_text("See cases").click()
    expect(page.locator("#count")).to_contain_text(f" of {len(behind)} ")
    expect(page.locator(".case .id")).to_have_text([rungs[0][0]["id"] for rungs in behind[:10]])
    replies = page.locator(".case").first.locator(".reply")
    expect(replies.locator("h4")).to_have_text([re.compile(f"Reply, {rung}: ") for rung in RUNGS])
    for number in range(len(RUNGS)):
        replies.nth(number).get_by_text("What the model was given").click()
    expect(replies.locator(".system")).to_have_text(["Be brief."] * 4)
    assert replies.locator(".prompt").all_text_contents() == [row["question"] for row, _ in behind[0]]
    shown = replies.locator("img").evaluate_all("all => all.map(image => image.src.split(',')[1])")
    assert [base64.b64decode(image) for image in shown] == [row["image"] for row, _ in behind[0]]


def test_several_models_open_with_a_ranking_and_share_each_curve(solve, fails_if, visit):
    only = {"variant": [f"shades-{level}" for level in range(1, 7)]}
    page = visit(
        solve(fails_if(lambda row: row["variant"] > "shades-2"), "ladder", model="<b>weak$x$", only=only),
        solve(lambda row: row["answer"], "ladder", model="strong", only=only),
    )
    expect(page.locator("h1 + figure tbody th")).to_have_text(["strong", "<b>weak$x$"])
    curve = page.locator("#ladder-shades")
    expect(curve.locator("svg")).to_contain_text("<b>weak$x$")
    expect(curve.locator(".thumbnails img")).to_have_count(6)
    points, thumbnails = (curve.locator(part).all()[-6:] for part in ("svg a", ".thumbnails img"))
    for point, thumbnail in zip(points, thumbnails, strict=True):
        above, below = point.bounding_box(), thumbnail.bounding_box()
        assert above["x"] + above["width"] / 2 == pytest.approx(below["x"] + below["width"] / 2, abs=2)
