"""Small input files with known expected results. The sentences are model-written and model-labelled.

The `label-studio` files are real Label Studio exports of such sentences.
"""

from pathlib import Path

CASES_DIRECTORY = Path(__file__).parent
