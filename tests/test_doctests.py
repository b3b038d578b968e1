"""The examples in the docstrings of the source packages produce the output that they show."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE_PACKAGES = ("analysis", "annotation", "arsa_site", "benchmarks", "lexicon")
NEURAL_PACKAGES = ("torch", "transformers", "huggingface_hub")


def iter_modules_with_doctests():
    """Yield the name of each source module that contains a doctest prompt, without importing any."""
    for package in SOURCE_PACKAGES:
        for path in sorted((ROOT / package).rglob("*.py")):
            if re.search(r"^\s*>>> ", path.read_text("utf-8"), re.MULTILINE):
                yield ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@pytest.mark.parametrize("module_name", list(iter_modules_with_doctests()))
def test_the_doctests_of_a_module_pass(module_name):
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name not in NEURAL_PACKAGES:
            raise
        pytest.skip(f"requires {error.name}")
    results = doctest.testmod(module, verbose=False, optionflags=doctest.ELLIPSIS)
    assert results.attempted > 0, "The module has a doctest prompt, but doctest found no example"
    assert results.failed == 0, "The captured standard output shows the failed examples"
