"""Rough costs, in seconds, by which the device chooses between compiling and running. None affects a result."""

QUICK_OPERATION = 3e-9  # one operation of the IR, in quick code
EMPTY_LAUNCH = 5e-6
PROOF = 1e-4
THREAD = 4e-4  # the least work that is worth one
CONTENDED_ATOMIC = 1e-7


def tuning(operations: int) -> float:
    """LLVM takes more than twice as long over a kernel of twice the size."""
    return 0.025 + 7e-4 * operations * (1 + operations / 300)
