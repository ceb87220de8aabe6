"""Runs examples and conformance tests."""
