"""The devices, one module or package each."""
