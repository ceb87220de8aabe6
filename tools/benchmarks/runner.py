"""Times what `syclspec run` adds to each example, beside pytest on the same code as test functions, unisolated."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import SYCLSPEC, seconds
from sample_specs import TRIVIAL, write_examples

# How many documents, and how many examples in each.
SIZES = [(1, 10), (600, 2), (100, 100), (1, 10_000)]


def write_tests(folder: Path, files: int, tests: int) -> None:
    folder.mkdir()
    text = "".join(f"def test_{n}():\n{TRIVIAL.format(n=n)}" for n in range(tests))
    for number in range(files):
        (folder / f"test_{number}.py").write_text(text)


def main() -> None:
    print(f"{'documents':>9}{'examples':>10}{'syclspec s':>12}{'ms each':>9}{'pytest s':>10}{'time ratio':>12}")
    for documents, examples in SIZES:
        with TemporaryDirectory() as scratch:
            folder, total = Path(scratch), documents * examples
            write_examples(folder / "spec", documents, examples)
            write_tests(folder / "plain", documents, examples)
            ours = seconds([*SYCLSPEC, "run", "spec"], folder)
            plain = seconds([sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-q", "plain"], folder)
        print(
            f"{documents:9}{total:10}{ours:12.2f}{1000 * ours / total:9.1f}{plain:10.2f}{ours / plain:12.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
