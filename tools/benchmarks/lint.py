"""Times a cold `syclspec lint` beside `asciidoctor` converting the same files, and shows how lint's time grows.

Arguments name folders of real AsciiDoc specifications. The default is the corpus beside the checkout, if it is there.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from processes import SYCLSPEC, seconds
from sample_specs import write_specs
from syclspec.readers import find_documents

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"
FOLDERS = ("opencl/extensions", "sycl/extensions", "sycl")
LINT = [*SYCLSPEC, "lint"]
RUNS = 5


def best_seconds(command: list[str], folder: Path) -> float:
    """Lint caches nothing, so each run is cold. Findings give status 1."""
    return min(seconds(command, folder, statuses=(0, 1)) for _ in range(RUNS))


def beside_asciidoctor(label: str, folder: Path, top: Path, scratch: Path) -> None:
    files = find_documents([folder])
    ours = best_seconds([*LINT, str(folder)], top)
    theirs = best_seconds(["asciidoctor", "-q", "-D", str(scratch / "html"), *map(str, files)], top)
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"{label:<28}{len(files):>6}{megabytes:>7.2f}{ours:>9.2f}{theirs:>15.2f}{theirs / ours:>14.2f}x")


def copies_of_extensions(source: Path, target: Path, count: int) -> Path:
    """A folder as large as Intel's, in which each extension stands alone and has names of its own."""
    target.mkdir()
    originals = sorted(source.glob("sycl_khr_*.adoc"))
    attributes = ":note: Note:\n:endnote: End of note.\n"
    for number in range(count):
        original = originals[number % len(originals)]
        name = f"{original.stem}{number}"
        text = original.read_text(encoding="utf-8").replace(f"= {original.stem}\n", f"= {name}\n{attributes}")
        text = text.replace(original.stem.upper(), name.upper()).replace("]\n----\n", f"]\n----\n// {number}\n")
        (target / f"{name}.adoc").write_text(text, encoding="utf-8")
    return target


def main() -> None:
    if not shutil.which("asciidoctor"):
        sys.exit("this benchmark needs asciidoctor on PATH")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print(f"{'AsciiDoc':<28}{'files':>6}{'MB':>7}{'lint, s':>9}{'asciidoctor, s':>15}{'times as fast':>15}")
        for argument in sys.argv[1:]:
            beside_asciidoctor(argument, Path(argument).resolve(), Path.cwd(), scratch)
        if len(sys.argv) == 1 and CORPUS.is_dir():
            for folder in FOLDERS:
                beside_asciidoctor(folder, CORPUS / folder, CORPUS, scratch)
            many = copies_of_extensions(CORPUS / "sycl/extensions", scratch / "many", 600)
            beside_asciidoctor("copies of sycl/extensions", many, many, scratch)
        print(f"\n{'reST specs':<12}{'all, s':>9}{'one of them, s':>16}")
        for count in (1, 60, 600):
            folder = scratch / f"rst{count}"
            first = write_specs(folder, count)[0]
            whole, one = (best_seconds([*LINT, str(path)], folder) for path in (folder, first))
            print(f"{count:<12}{whole:>9.2f}{one:>16.2f}")


if __name__ == "__main__":
    main()
