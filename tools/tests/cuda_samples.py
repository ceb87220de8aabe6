"""Inputs for the CUDA kernels in migrate/kernels, what NumPy says that they compute, and a way to run a migration."""

import runpy
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import syclref as sycl
from syclspec.migrate import migrate

KERNELS = Path(__file__).parent / "migrate" / "kernels"


@dataclass(frozen=True)
class Launch:
    grid: int | tuple
    block: int | tuple
    arguments: tuple  # NumPy arrays and scalars, of the parameters' types
    expected: dict = field(default_factory=dict)  # by the position of an argument
    shared_bytes: int = 0


def migrated(source: Path, folder: Path) -> dict:
    """The names in the migration of a file."""
    target = folder / f"{source.stem}.py"
    target.write_text(migrate(source).text, encoding="utf-8")
    return runpy.run_path(str(target))


def run(launcher, q, launch):
    """The arrays after a launch, by position."""
    arrays = {k: each.copy() for k, each in enumerate(launch.arguments) if isinstance(each, np.ndarray)}
    memory = {k: sycl.malloc_device(array.dtype, array.shape, q) for k, array in arrays.items()}
    for k, array in arrays.items():
        q.copy(array, memory[k], array.size).wait()
    arguments = [memory.get(k, each) for k, each in enumerate(launch.arguments)]
    keywords = {"shared_bytes": launch.shared_bytes} if launch.shared_bytes else {}
    launcher(q, launch.grid, launch.block, *arguments, **keywords).wait()
    for k, array in arrays.items():
        q.copy(memory[k], array, array.size).wait()
        sycl.free(memory[k], q)
    return arrays


def saxpy(random):
    x, y = random.random((2, 300), np.float32)
    return Launch(2, 64, (np.int32(300), np.float32(1.5), x, y), {3: 1.5 * x + y})


def matmul(random):
    a, b = random.random((10, 13), np.float32), random.random((13, 19), np.float32)
    return Launch((3, 2), (8, 8), (a, b, np.zeros((10, 19), np.float32), *np.int32([10, 19, 13])), {2: a @ b})


def tree_sum(random):
    values = random.integers(-(2**31), 2**31, 300, np.int32)
    sums = np.add.reduceat(values.astype(np.int64), [0, 128, 256])
    return Launch(3, 64, (values, np.zeros(3, np.int64), np.uint32(300)), {1: sums}, shared_bytes=64 * 8)


def histogram(random):
    data = random.integers(3, 250, 500, np.uint8)
    arguments = (data, np.uint64(500), np.zeros(16, np.uint32), np.zeros(2, np.int32), np.zeros(3, np.uint32))
    extremes = [int(data.min()) - 128, int(data.max()) - 128]
    return Launch(2, 64, arguments, {2: np.bincount(data >> 4), 3: extremes, 4: [10 % 7, -10 % 7, 77]})


def compact(random):
    warps, lane = random.integers(-100, 100, (4, 32), np.int32), np.arange(32)
    kept = [np.pad(warp[warp > 0], (0, np.sum(warp <= 0))) for warp in warps]
    votes = 100 * (np.argmax(warps > 0, 1) + 1) + 10 * np.any(warps > 95, 1) + np.all(warps > -99, 1)
    lanes = 1000 * np.where(lane % 8 < 5, lane + 3, lane) + 100000 * np.where(lane & 8, lane ^ 9, lane)
    expected = {1: kept, 2: np.cumsum(np.maximum(warps, 0), 1), 3: votes[:, None] + lanes}
    return Launch(2, 64, (warps, *np.zeros((3, 4, 32), np.int32)), expected)


def tile_sums(random):
    x, i = random.random(128, np.float32) - np.float32(0.25), np.arange(128)
    sums = [x.reshape(4, 32).sum(1)[i // 32], x.reshape(16, 8).max(1)[i // 8], x[np.where(i % 8 < 6, i + 2, i)]]
    ranks = [64000 + i % 64, 8000 + i % 8, 800 + i % 64 // 8, np.packbits(x > 0, bitorder="little")[i // 8]]
    arguments = (x, np.zeros((128, 3), np.float32), np.zeros((128, 4), np.int32))
    return Launch(2, 64, arguments, {1: np.stack(sums, 1), 2: np.stack(ranks, 1)})


def softmax(random):
    x = 8 * random.random((2, 100), np.float32)
    return Launch(2, 64, (x, np.zeros_like(x), np.int32(100)), {1: np.exp(x) / np.exp(x).sum(1, keepdims=True)})


def sobel(random):
    images = random.integers(0, 256, (2, 7, 10), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(images, [(0, 0), (1, 1), (1, 1)], "edge"), (3, 3), (1, 2))
    weights = np.outer([1, 2, 1], [-1, 0, 1])
    edges = np.minimum(sum(abs((windows * each).sum((3, 4))) // 4 for each in (weights, weights.T)), 255)
    return Launch((2, 2, 2), (8, 4), (images, np.zeros_like(images), np.int32(10), np.int32(7)), {1: edges})


def bitonic_sort(random):
    values = random.standard_normal((2, 64), np.float32)
    return Launch(2, 64, (values,), {0: np.sort(values)})


def _walk(state, limit):
    at, trail = 0, []
    while abs(at) < limit:
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        if (step := (state >> 33) % 4) != 3:
            at += (-3, 1, int(at / 2) + int(np.fmod(at, 3)) + 1)[step]
            trail.append(at)
    return [*[*trail, *[0] * 7][:7], len(trail)]


def random_walk(random):
    seed = 2**63 + 5
    arguments = (np.zeros((32, 8), np.int32), np.uint64(seed), np.int32(20))
    return Launch(2, 16, arguments, {0: [_walk(seed + each, 20) for each in range(32)]})


def launch_of(source: Path) -> Launch:
    return globals()[source.stem](np.random.default_rng(1))
