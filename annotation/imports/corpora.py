"""The catalogue of public corpora.

ARSA contains none of their rows. Each is downloaded from its authors' repository, pinned by commit and checksum.
"""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from arsa_site.core.messages import gettext_noop as _


class CorpusFile(NamedTuple):
    """A file to download from a corpus's repository."""

    path: str  # relative to the repository's root
    byte_count: int
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


@dataclass(frozen=True)
class Corpus:
    """A public corpus: its description, its source, and the datasets and lexicons that it is imported as."""

    title: str
    summary: str
    terms: str
    citation: str
    repository: str  # owner/name on GitHub
    commit: str
    files: list[CorpusFile]
    dataset_files: dict[str, str]  # dataset name -> name of a downloaded or extracted file
    lexicon_files: dict[str, str]  # lexicon name -> name of a downloaded or extracted file

    @property
    def url(self) -> str:
        """The repository's web page at the pinned commit."""
        return f"https://github.com/{self.repository}/tree/{self.commit}"


_UNLICENSED_TERMS = _("No licence is stated. The authors ask to be cited.")
CORPORA = {
    "masc": Corpus(
        title="MASC",
        summary=_("Reviews of places, software and politics, and the Arabic Senti-Lexicon of 3,948 entries."),
        terms=_("For research only."),
        citation="Al-Moslmi, Albared, Al-Shabi, Omar and Abdullah (2018). Arabic senti-lexicon: Constructing "
        "publicly available language resources for Arabic sentiment analysis. Journal of Information Science.",
        repository="almoslmi/masc",
        commit="63766ddbe2d7d3ab2995bafed1a90136cbabd897",
        files=[
            CorpusFile("MASC Corpus.zip", 3_434_365, "7d0f30ce66c90c0298256f331921d9f14a62350605c84515c1482bbbf724d215")
        ],
        dataset_files={
            "MASC main": "MASC corpus - Main.xlsx",
            "MASC software": "MSAC corpus- software.xlsx",
            "MASC political": "MSAC corpus- Political.xlsx",
        },
        lexicon_files={"Arabic Senti-Lexicon": "leci.xlsx"},
    ),
    "elsahar": Corpus(
        title="ElSahar and El-Beltagy",
        summary=_("4,272 product reviews and 8,364 restaurant reviews, each set with a small lexicon."),
        terms=_UNLICENSED_TERMS,
        citation="ElSahar and El-Beltagy (2015). Building Large Arabic Multi-domain Resources for Sentiment "
        "Analysis. CICLing.",
        repository="hadyelsahar/large-arabic-sentiment-analysis-resouces",
        commit="2a99dc508c0203eb8ef733fa29228fba2aa61682",
        files=[
            CorpusFile(
                "datasets/PROD.csv", 527_639, "b2b1c98b7fc180f2ad447c948efdc38bb96b53ee6966bf677f7485d089a6d298"
            ),
            CorpusFile(
                "datasets/RES1.csv", 3_503_230, "afdb587d41310302372ed154a91a7231f566c137cadeea9df166e7326c2c4b19"
            ),
            CorpusFile(
                "lexicons/PROD_lex.csv", 6_111, "f99c66f175a14dc60c2d61956293e1c662f424823a6e0b49ca6dae0a8d37f478"
            ),
            CorpusFile(
                "lexicons/RES_lex.csv", 10_442, "24c3e76d86a52a55543ef5b537b8d221fa8c91006f8cf79c1e336d69cb9f0979"
            ),
        ],
        dataset_files={"ElSahar products": "PROD.csv", "ElSahar restaurants": "RES1.csv"},
        lexicon_files={"ElSahar products": "PROD_lex.csv", "ElSahar restaurants": "RES_lex.csv"},
    ),
    "yafoz": Corpus(
        title="Yafoz and Mouhoub",
        summary=_("6,585 car reviews: positive, negative and mixed."),
        terms=_UNLICENSED_TERMS,
        citation="Yafoz and Mouhoub (2020). Analyzing Machine Learning Algorithms for Sentiments in Arabic Text. "
        "IEEE SMC.",
        repository="aymanya/Arabic-Sentiment-Analysis-Datasets",
        commit="bf496f0c8f3188a3db3bf32d07e47e1ef912f8cd",
        files=[
            CorpusFile(
                "ArabicAutomobileDataset.csv",
                900_383,
                "00c51f081b9b3dabe51c8d49de049c71f5109b50c0c630a78032cae4a0398427",
            )
        ],
        dataset_files={"Car reviews": "ArabicAutomobileDataset.csv"},
        lexicon_files={},
    ),
    "astd": Corpus(
        title="ASTD",
        summary=_("10,006 tweets: positive, negative, mixed and objective."),
        terms="GPL-2.0",
        citation="Nabil, Aly and Atiya (2015). ASTD: Arabic Sentiment Tweets Dataset. EMNLP.",
        repository="mahmoudnabil/ASTD",
        commit="0eac69a559bbc38a2cf06266411fa8bf47eed042",
        files=[
            CorpusFile("data/Tweets.txt", 1_561_622, "616de26a4e420d98611e16a2c4b61be6b83fd6e6951a8a4985da565871506e04")
        ],
        dataset_files={"ASTD": "Tweets.txt"},
        lexicon_files={},
    ),
    "arsarcasm-v2": Corpus(
        title="ArSarcasm-v2",
        summary=_("12,548 training tweets and 3,000 test tweets, with sarcasm and dialect."),
        terms="MIT",
        citation="Abu Farha, Zaghouani and Magdy (2021). Overview of the WANLP 2021 Shared Task on Sarcasm and "
        "Sentiment Detection in Arabic. WANLP.",
        repository="iabufarha/ArSarcasm-v2",
        commit="eb85513e133cfc67e30aca4968fadbe2594fcb42",
        files=[
            CorpusFile(
                "ArSarcasm-v2/training_data.csv",
                2_393_168,
                "1da727eb763459f436c4e61f52c6a0bc63d5300af8fcc99b5675ae4616dae04a",
            ),
            CorpusFile(
                "ArSarcasm-v2/testing_data.csv",
                585_081,
                "0f0a77ba8a4a0a9370846a42a93a63244092f1fb30a909595b70e17e299bcf6c",
            ),
        ],
        dataset_files={"ArSarcasm-v2 train": "training_data.csv", "ArSarcasm-v2 test": "testing_data.csv"},
        lexicon_files={},
    ),
}
