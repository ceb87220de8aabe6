"""Times `syclspec migrate` on small and large files, beside nvcc's compilation of the same file to PTX."""

import re
import shutil
import tempfile
from pathlib import Path

from processes import SYCLSPEC, seconds

KERNELS = Path(__file__).parents[1] / "tests" / "migrate" / "kernels"


def best_of(runs: int, *command: str | Path) -> float:
    return min(seconds(command) for _ in range(runs))


def copies(count: int) -> str:
    """Of three kernels, each under new names."""
    text = "".join((KERNELS / f"{name}.cu").read_text() for name in ("compact", "matmul", "sobel"))
    return "".join(
        re.sub(r"\b(compact|warp_scan|matmul|sobel|clamp|WEIGHTS|TILE|FULL_MASK)\b", rf"\1_{k}", text)
        for k in range(count)
    )


def main(folder: Path) -> None:
    inputs = {"1 kernel": (KERNELS / "matmul.cu").read_text(), "30 kernels": copies(10), "600 kernels": copies(200)}
    source = folder / "kernels.cu"
    print(f"{'input':14}{'lines':>7}{'migrate':>10}{'nvcc -ptx':>11}{'ratio':>8}")
    for name, text in inputs.items():
        source.write_text(text)
        runs = 5 if len(text) < 100_000 else 1
        ours = best_of(runs, *SYCLSPEC, "migrate", source, "--force")
        row = f"{name:14}{len(text.splitlines()):7}{ours:9.2f}s"
        if shutil.which("nvcc"):
            theirs = best_of(runs, "nvcc", "-ptx", source, "-o", folder / "kernels.ptx")
            row += f"{theirs:10.2f}s{theirs / ours:7.1f}x"
        print(row)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
