"""Times what `syclspec run` adds to each example, beside pytest on the same code as test functions, unisolated."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import SYCLSPEC, seconds

# How many documents, and how many examples in each.
SIZES = [(1, 10), (600, 2), (100, 100), (1, 10_000)]


def write_project(folder: Path, documents: int, examples: int) -> None:
    (folder / "spec").mkdir()
    (folder / "plain").mkdir()
    bodies = [f"   total = sum(range({n}))\n   assert 2 * total == {n} * ({n} - 1)\n\n" for n in range(examples)]
    for number in range(documents):
        name = f"sycl_ext_acme_feature_{number}"
        listings = "".join(f".. example:: e{n}\n\n{body}" for n, body in enumerate(bodies))
        (folder / f"spec/{name}.rst").write_text(f"{name}\n{'=' * len(name)}\n\n{listings}")
        (folder / f"plain/test_{number}.py").write_text(
            "".join(f"def test_{n}():\n{body}" for n, body in enumerate(bodies))
        )


def main() -> None:
    print(f"{'documents':>9}{'examples':>10}{'syclspec s':>12}{'ms each':>9}{'pytest s':>10}{'time ratio':>12}")
    for documents, examples in SIZES:
        with TemporaryDirectory() as scratch:
            folder, total = Path(scratch), documents * examples
            write_project(folder, documents, examples)
            ours = seconds([*SYCLSPEC, "run", "spec"], folder)
            plain = seconds([sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-q", "plain"], folder)
        print(
            f"{documents:9}{total:10}{ours:12.2f}{1000 * ours / total:9.1f}{plain:10.2f}{ours / plain:12.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
