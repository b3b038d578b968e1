"""The locations of the public corpora and lexicons, relative to the directory in ARSA_CORPORA."""

import os
import sys
from pathlib import Path

ARSAS = "arsas/ArSAS.zip"
ARSARCASM_TRAINING = "arsarcasm-v2/training_data.csv"
ARSARCASM_TEST = "arsarcasm-v2/testing_data.csv"
ASTD = "astd/Tweets.txt"
CARS = "yafoz/ArabicAutomobileDataset.csv"
MASC_MAIN = "masc/MASC corpus - Main.xlsx"
MASC_POLITICAL = "masc/MSAC corpus- Political.xlsx"
MASC_SOFTWARE = "masc/MSAC corpus- software.xlsx"
PROD = "elsahar/PROD.csv"
RES1 = "elsahar/RES1.csv"

NILEULEX = "nileulex/NileULex_v0.27.xlsx"
SENTI_LEXICON = "masc/leci.xlsx"


def get_corpora_directory() -> Path:
    """Return the absolute path in ARSA_CORPORA, or exit with an error if the variable is not set."""
    directory = os.environ.get("ARSA_CORPORA")
    if not directory:
        sys.exit("ARSA_CORPORA is not set. Set it to the directory that contains the public corpora.")
    return Path(directory).resolve()
