"""What Linux says of the host's processor, as answers to the descriptors of info.device."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

_FIRST_CORE = Path("/sys/devices/system/cpu/cpu0")
_PCI_VENDORS = {"GenuineIntel": 0x8086, "AuthenticAMD": 0x1022}
_SCALAR_BYTES = {"char": 1, "short": 2, "int": 4, "long": 8, "half": 2, "float": 4, "double": 8}


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8").strip()
    except OSError:
        return ""


def _last_cache() -> dict[str, int | str]:
    for folder in sorted(_FIRST_CORE.glob("cache/index*"), reverse=True):
        size, line = _text(folder / "size"), _text(folder / "coherency_line_size")
        if size and line:
            return {
                "global_mem_cache_type": "read_write",
                "global_mem_cache_size": int(size.removesuffix("K")) * 1024,
                "global_mem_cache_line_size": int(line),
            }
    return {}


@cache
def figures(vector_bytes: int) -> dict[str, int | str]:
    """Without those that the system does not give."""
    found: dict[str, int | str] = {"local_mem_type": "global", **_last_cache()}
    cpuinfo = dict(re.findall(r"(?m)^(vendor_id|cpu MHz)\s*: (\S+)", _text(Path("/proc/cpuinfo"))))
    if cpuinfo.get("vendor_id") in _PCI_VENDORS:
        found["vendor_id"] = _PCI_VENDORS[cpuinfo["vendor_id"]]
    if kilohertz := _text(_FIRST_CORE / "cpufreq/cpuinfo_max_freq"):
        found["max_clock_frequency"] = int(kilohertz) // 1000
    elif "cpu MHz" in cpuinfo:  # A virtual machine shows just this one frequency.
        found["max_clock_frequency"] = round(float(cpuinfo["cpu MHz"]))
    for scalar, size in _SCALAR_BYTES.items():
        found[f"native_vector_width_{scalar}"] = max(vector_bytes // size, 1)
        found[f"preferred_vector_width_{scalar}"] = 1  # A vec is compiled as its scalars.
    return found
