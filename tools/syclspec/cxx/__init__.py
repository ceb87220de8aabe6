"""The C++ in a document: its synopses, what they declare, and its programs."""

from syclspec.cxx.collector import Declaration, Kind, Namespace
from syclspec.cxx.purposes import Code, Purpose, declarations, is_cpp, is_program, listings, synopses

__all__ = [
    "Code",
    "Declaration",
    "Kind",
    "Namespace",
    "Purpose",
    "declarations",
    "is_cpp",
    "is_program",
    "listings",
    "synopses",
]
