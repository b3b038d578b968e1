"""Compare the import and CSV export of 100,000 texts with Label Studio, and measure the memory for a million.

python -m benchmarks.transfer [--rows 100000] [--without-peer] [--without-million]
"""

import csv
import io
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.client import UserClient
from benchmarks.label_studio import LabelStudio
from benchmarks.server import Server
from benchmarks.texts import write_texts
from benchmarks.timing import measure_seconds, print_comparison, run_module

MILLION = 1_000_000


def _check_row_count(csv_content: bytes, expected_count: int) -> None:
    """Raise RuntimeError unless the exported CSV file has `expected_count` data rows."""
    row_count = sum(1 for _row in csv.DictReader(io.StringIO(csv_content.decode("utf-8-sig"), newline="")))
    if row_count != expected_count:
        raise RuntimeError(f"Expected {expected_count:,} rows in the export, got {row_count:,}.")


def compare_with_label_studio(directory: Path, row_count: int) -> None:
    """Time one import and one export over HTTP on a new server of each type.

    ARSA's import time runs from the upload, through the preview, to the dataset's page.
    """
    texts_path = write_texts(directory / "texts.csv", row_count)
    exports: list[bytes] = []
    with Server(directory / "arsa") as server:
        admin = UserClient(server, server.admin_link, "admin")
        start = time.perf_counter()
        dataset_id = admin.import_file("datasets", texts_path, "Texts")
        import_seconds = time.perf_counter() - start
        export_path = f"/datasets/{dataset_id}/export/?labels=both&format=csv"
        export_seconds = measure_seconds(lambda: exports.append(admin.get(export_path).content))
    with LabelStudio(directory / "label-studio") as label_studio:
        peer_name = f"Label Studio {label_studio.version}"
        peer_import_seconds = measure_seconds(lambda: label_studio.import_file(texts_path))
        print_comparison(f"Import {row_count:,} rows", import_seconds, peer_import_seconds, peer_name)
        peer_export_seconds = measure_seconds(lambda: exports.append(label_studio.export_tasks()))
        print_comparison(f"Export {row_count:,} rows as CSV", export_seconds, peer_export_seconds, peer_name)
    for content in exports:
        _check_row_count(content, row_count)


def benchmark_million_rows(directory: Path) -> None:
    """Print the time and the peak resident memory of the import and export commands, each as a whole process."""
    texts_path = write_texts(directory / "million.csv", MILLION, labelled=True)
    commands: dict[str, list[object]] = {"Import CSV": ["import_reviews", texts_path, "--name", "csv"]}
    for extension in ("csv", "jsonl", "parquet"):
        commands[f"Export {extension}"] = ["export_reviews", "csv", "-o", directory / f"out.{extension}"]
    for name, arguments in commands.items():
        result = run_module("arsa_site", *arguments, ARSA_HOME=str(directory / "million"))
        title = f"{name}, {MILLION:,} rows"
        print(f"{title:52}{result.seconds:10.1f} s    {result.peak_megabytes:,.0f} MB", flush=True)
    _check_row_count((directory / "out.csv").read_bytes(), MILLION)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="the number of rows in the comparison")
    parser.add_argument("--without-peer", action="store_true", help="skip the comparison with Label Studio")
    parser.add_argument("--without-million", action="store_true", help="skip the commands on a million rows")
    arguments = parser.parse_args()
    with TemporaryDirectory() as directory:
        if not arguments.without_peer:
            compare_with_label_studio(Path(directory), arguments.rows)
        if not arguments.without_million:
            benchmark_million_rows(Path(directory))


if __name__ == "__main__":
    main()
