"""The tiny run's report, in a real browser and through LaTeX."""

import re
import shutil

import pytest

from helpers import execute, put
from hushvote.report.claims import Verdict, verdict_on
from tiny import AWKWARD

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
# The cells whose text is not wholly inside both the cell and the window.
CUT_CELLS = """() => [...document.querySelectorAll("td")].filter((cell) => {
  const range = document.createRange();
  range.selectNodeContents(cell);
  return range.getBoundingClientRect().right > Math.min(innerWidth, cell.getBoundingClientRect().right + 1);
}).map((cell) => cell.textContent)"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs tests/requirements.txt")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser, tiny_run):
    page, errors = (
        browser.new_page(viewport={"width": 1280, "height": 800}, permissions=["clipboard-read", "clipboard-write"]),
        [],
    )
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tiny_run.work / "exp/results/report.html").as_uri())
    yield page
    page.context.close()
    assert not errors


def test_the_first_screen_names_devs_choice_and_every_system_is_explained(page, tiny_run):
    answer = page.locator(".answer")
    assert answer.bounding_box()["y"] + answer.bounding_box()["height"] < 800
    dev = {
        row["system"]: float(row["wer"])
        for row in tiny_run.table("intervals.csv")
        if (row["set"], row["condition"]) == ("dev", "mean/all")
    }
    chosen = re.search("Dev chose the system “(.*?)”", answer.inner_text())[1]
    assert dev[chosen] <= min(dev[name] for name in ("cmn", "wf", "hd", "hmm-mmse", "cfr-dev", "best"))
    assert "2 speakers" in answer.inner_text() and "15 to 25 dB" in answer.inner_text()
    assert "too few speakers for an interval" in answer.inner_text()
    assert not page.get_by_text("with 95% intervals").count()
    assert page.locator("#table-conditions tbody th > small").count() == len(dev) - 3  # HD's settings have their own
    assert AWKWARD in page.locator("#table-conditions thead").inner_text()
    assert set(page.locator(".claims b").all_inner_texts()) == {"Too close to tell"}  # as two speakers must give


@pytest.mark.parametrize("width", [390, 1280])
def test_nothing_is_cut_off(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.locator("#table-conditions .show-intervals").check()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(CUT_CELLS) == []


def test_the_keyboard_reaches_intervals_and_copies_a_table(page):
    page.locator("#table-conditions .show-intervals").focus()
    assert not page.locator("#table-conditions .interval").first.is_visible()
    page.keyboard.press("Space")
    assert page.locator("#table-conditions .interval").first.is_visible()
    for tabs, start in ((1, "System,clean,"), (2, r"\begin{table*}")):
        page.evaluate("document.querySelector('#status').textContent = ''")
        for key in ["Tab"] * tabs + ["Enter"]:
            page.keyboard.press(key)
        page.locator("#status", has_text="Copied").wait_for(state="attached")
        assert page.evaluate("navigator.clipboard.readText()").startswith(start)


def test_one_named_player_at_a_time(page):
    players = page.locator("audio")
    names = players.evaluate_all("(all) => all.map((each) => each.ariaLabel)")
    assert len(set(names)) == len(names) > 5
    assert names[0].startswith("the clean original")
    page.locator("h1").click()  # a page may play only after a touch
    for index in (0, 1):
        players.nth(index).evaluate("(player) => player.play()")
    assert (
        players.evaluate_all("(all) => all.filter((each) => !each.paused).map((each) => each.ariaLabel)") == names[1:2]
    )


@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_the_tables_compile(tiny_run, tmp_path, packages):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    tables = shutil.copy(tiny_run.work / "exp/results/tables.tex", tmp_path / "tables.tex")
    body = r"\begin{document}\input{tables}\end{document}"
    put(tmp_path / "paper.tex", rf"\documentclass[twocolumn]{{article}}\usepackage{{{packages}}}{body}")
    log = execute(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"], cwd=tmp_path, errors="replace"
    )
    assert "graphicx" not in packages or "Overfull \\hbox" not in log.stdout
    assert (tmp_path / "paper.aux").read_text().count(r"\newlabel{tab:") == tables.read_text().count(r"\caption") > 8


def test_a_verdict_needs_the_whole_interval():
    verdicts = [verdict_on(*ends) for ends in ((-2, -0.1), (-2, 0.1), (0.1, 2), (float("nan"),) * 2)]
    assert verdicts == [Verdict.HELD, Verdict.TOO_CLOSE, Verdict.NOT_HELD, Verdict.TOO_CLOSE]
