"""The page in a real browser."""

import shutil

import pytest

from highlightbench.report import build_report, write_page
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
    page.get_by_text("See cases").first.click()
    expect(page.locator(".case .output")).to_have_text(["Three."] * 10)
    expect(count).to_be_in_viewport()
    page.reload()
    expect(page.locator("[name=reason]")).to_have_value("format")
    page.click("#clear")
    expect(count).to_have_text("1 to 10 of 72 failures")


def test_the_outline_lies_on_the_evidence_cell(solve, fails_if, visit):
    run = solve(fails_if(lambda row: row["subtask"] == "cell_retrieval"), limit=60)
    row = next(row for row in run.load_rows() if row["subtask"] == "cell_retrieval")
    graph = Docgraph.from_json(row["docgraph"])
    [cell] = execute(Plan.from_json(row["plan"]), graph).evidence
    case = visit(run).locator(".case").first
    expect(case.locator("img")).to_have_js_property("naturalWidth", graph.size[0])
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
    expect(page.locator("#filters select:visible")).to_have_count(1)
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
    expect(page.locator(".case .run").first).to_have_text("scripted · counterfactual, first 70")
