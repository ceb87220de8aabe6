"""The typed intermediate form between the kernel compiler and every device."""
