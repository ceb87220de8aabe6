"""Race checks for kernels in which atomics and fences order accesses. The routines are in the kernel language."""
