"""Every example, and every block of code in the manual, runs."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from qcs.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "figures/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def name(path):
    return str(path.relative_to(ROOT))


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_code_on_a_page_runs(page):
    names = {"__name__": "manual"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        assert language in ("python", "bash", "text", "toml", "json", "c")
        if language == "python":
            exec(compile(code, name(page), "exec"), names)
        for line in code.replace("\\\n", " ").splitlines() if language == "bash" else []:
            if command := re.search(r"(?:^|\.venv/bin/)qcs (.*)", line):
                assert main(shlex.split(command[1], comments=True)) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_on_a_page_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=name)
def test_an_example_runs_and_leaves_its_result(script, tmp_path):
    runpy.run_path(str(script), run_name="__main__")
    assert any(path.is_file() for path in tmp_path.iterdir())


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*/pytest.*$", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci/run").read_text("utf-8")
