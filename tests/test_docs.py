"""The shell commands in the documentation run as written, and its links point to existing files and headings."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from analysis import demo
from benchmarks.services import build_isolated_environment

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The commands that match these patterns are not run here. Each value names what tests them instead.
EXCLUDED_COMMAND_PATTERNS = {
    r"^\./run *(#|$)|\./run test|serve|pip install|uv sync": "test_installation.py and .ci/run",
    r"DATABASE_URL|move\.zip|ARSA_URL|docker compose|openssl": "tests/team, except for Docker itself",
    r"--method (finetuned|pretrained)": "tests/neural, with a small model instead of the default",
    r"fetch_corpus": "the tests of corpus downloads, with a local server",
    r"messages|ARSA_TEST_DATABASE|\.ci/": "test_translations.py and .ci/run",
    r"-m benchmarks": "the last test of this module, which only checks that they exist",
}


def extract_commands(page):
    """Return the lines of the page's `sh` code blocks, with continuation lines joined, except the excluded commands."""
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    lines = script.replace("\\\n", "").splitlines()
    return [line for line in lines if not any(re.search(pattern, line) for pattern in EXCLUDED_COMMAND_PATTERNS)]


def write_example_files(directory):
    """Write each input file that the documentation names, as CSV and XLSX, and link `./run` to the `arsa` script."""
    reviews = pd.read_csv(demo.REVIEWS_PATH, dtype=str)
    words = pd.DataFrame({"term": ["ممتاز", "جميل", "سيء", "بطيء"], "score": [4, 3, -3, -2]})
    tables = {"reviews": reviews[:200], "train": reviews[:200], "words": words, "leci": words}
    tables |= dict.fromkeys(["test", "new", "march"], reviews[200:])
    tables["labels"] = pd.DataFrame({"first": reviews["label"], "second": reviews["label"][::-1].to_numpy()})
    for name, table in tables.items():
        table.to_csv(directory / f"{name}.csv", index=False)
        table.to_excel(directory / f"{name}.xlsx", index=False, engine="xlsxwriter")
    (directory / "run").symlink_to(Path(sys.executable).with_name("arsa"))


def extract_heading_anchors(page):
    """Return the anchors that GitHub generates for the page's headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if extract_commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_succeed_in_order(page, tmp_path):
    write_example_files(tmp_path)
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = build_isolated_environment() | {"ARSA_HOME": str(tmp_path / "home"), "PATH": search_path}
    for command in extract_commands(page):
        result = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True)
        assert result.returncode == 0, f"{command}\n{result.stderr.decode()}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_link_targets_and_benchmarks_of_a_page_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in extract_heading_anchors(target), f"{path}#{anchor}"
    for name in re.findall(r"-m benchmarks\.(\w+)", page.read_text()):
        assert (ROOT / f"benchmarks/{name}.py").exists(), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_paths_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:analysis|annotation|arsa_site|benchmarks|lexicon|tests)/[\w/.-]*)`", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_identifiers_that_the_architecture_page_names_exist():
    packages = ("analysis", "annotation", "arsa_site", "lexicon", "tests")
    source = "\n".join(path.read_text() for package in packages for path in (ROOT / package).rglob("*.py"))
    defined_words = set(re.findall(r"\w+", source))
    expressions = re.findall(r"`@?([\w.]+)(?:\([^`]*\))?`", (ROOT / "docs/architecture.md").read_text())
    names = {name for expression in expressions for name in expression.split(".") if "_" in name or name[:1].isupper()}
    assert names and names - defined_words == set()
