"""LLVM text for the IR. `emitter` is the part that all targets share, and a target is a subclass of it."""
