"""What makes a long launch fast: proofs that accesses cannot race, and vector code for kernels that need no shadow."""
