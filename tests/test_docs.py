"""The manual's shell and Python examples run as written, each page in a folder of its own."""

import re
import shlex
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from commands import run
from gensim.test.utils import datapath

from sparktopic.cli.options import SparkOptions

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)")
# Other tests cover these: they build the environment, or start a JVM of their own.
ELSEWHERE = ("make ", ". .venv", "spark-submit ")


def write_inputs(folder):
    texts = Path(datapath("lee_background.cor")).read_text().splitlines()[::2]
    news = pd.DataFrame({"title": [text[:40] for text in texts], "text": texts})
    news["label"] = ["world" if "Palestinian" in text else "home" for text in texts]
    news["date"] = pd.date_range("2001-12-01", periods=len(texts), freq="5h").date
    news.to_csv(folder / "news.csv", index_label="id")
    (folder / "conf").symlink_to(ROOT / "conf")


def run_line(line):
    if line.startswith("sparktopic "):
        result = run(*shlex.split(line, comments=True)[1:])
        assert result.exit_code == 0, (line, result.output, result.exception)
    elif not line.startswith(ELSEWHERE):
        subprocess.run(["bash", "-c", line], check=True)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda x: x.stem
)
def test_examples_run(page, spark, tmp_path, monkeypatch):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    # In a terminal, no session is running when a command starts.
    monkeypatch.setattr(SparkOptions, "is_wanted", lambda options, *_: bool(options.master))
    names = {"spark": spark}
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            for line in filter(None, code.replace("\\\n", " ").splitlines()):
                run_line(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
