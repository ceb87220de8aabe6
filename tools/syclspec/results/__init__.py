"""What ran where, and how it ended: the results files and the verdicts that follow from them."""

from syclspec.results.fingerprints import Fingerprints, prototype_of
from syclspec.results.matrix import Check, Matrix, Verdict
from syclspec.results.records import (
    SYNOPSIS,
    Device,
    DeviceResults,
    Language,
    Outcome,
    Result,
    example_id,
    merge,
    relative,
)
from syclspec.results.storage import COMMITTED, LOCAL, load, load_project, record, results_files, save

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
    "Outcome",
    "Result",
    "Verdict",
    "example_id",
    "load",
    "load_project",
    "merge",
    "prototype_of",
    "record",
    "relative",
    "results_files",
    "save",
]
