"""What ran where, and how it ended: the results files and the verdicts that follow from them."""

from syclspec.results.fingerprints import Fingerprints, Names, declared_names, prototype_of
from syclspec.results.matrix import Check, Matrix, Verdict
from syclspec.results.records import SYNOPSIS, Device, DeviceResults, Language, Outcome, Result, merge, relative
from syclspec.results.storage import COMMITTED, LOCAL, load, load_project, record, save

__all__ = [
    "COMMITTED",
    "LOCAL",
    "SYNOPSIS",
    "Check",
    "Device",
    "DeviceResults",
    "Fingerprints",
    "Language",
    "Matrix",
    "Names",
    "Outcome",
    "Result",
    "Verdict",
    "declared_names",
    "load",
    "load_project",
    "merge",
    "prototype_of",
    "record",
    "relative",
    "save",
]
