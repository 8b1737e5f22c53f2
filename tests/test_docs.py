"""The docs' quick examples run, and their links and options exist."""

import re
import sys

import pytest

from helpers import ROOT, execute, hiss, options_from, put, save, syllables

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_examples_of_the_steps_and_the_api(tmp_path):
    save(tmp_path / "speech/one.wav", syllables(5))
    save(tmp_path / "noise.wav", hiss(10))
    put(tmp_path / "text", "u1 ONE TWO\n")
    for name, word in zip("abc", ("two", "two", "too")):
        put(tmp_path / f"dev/{name}.ctm", f"u1 1 0.0 0.5 one 0.9\nu1 1 0.5 0.5 {word} 0.8\n")
    page, said = (ROOT / "docs/steps.md").read_text(), ""
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL):
        as_installed = 'hushvote() { "$HUSHVOTE_PYTHON" -c "from hushvote.launcher import main; main()" "$@"; }\n'
        command = ["bash", "-ec", as_installed + code] if language == "sh" else [sys.executable, "-c", code]
        said += execute(command, cwd=tmp_path, env={"PYTHONPATH": str(ROOT / "steps")}).stdout
    assert said.count("%WER 0.00 [ 0 / 2") == 3
    assert (tmp_path / "enhanced-mmse/one.wav").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_recipe_commands(page):
    text = page.read_text().replace("\\\n", " ")
    assert all((page.parent / link).exists() for link in re.findall(r"\]\(([\w./-]+)[#)]", text))
    for arguments in re.findall(r"(?m)^(?:\./run\.sh|hushvote run) +(--[^#\n]*)", text):
        options_from(*[word.strip('"') for word in re.findall(r'"[^"]*"|\S+', arguments)])
