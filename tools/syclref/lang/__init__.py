"""Everything that kernels call, written once, in the kernel language."""
