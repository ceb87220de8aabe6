"""How an accessor may be used."""

from __future__ import annotations

from enum import Enum, auto

# What info.device.mem_base_addr_align gives, in bits. It is OpenCL's least for the full profile.
BASE_ALIGNMENT = 1024


class access_mode(Enum):
    read = auto()
    write = auto()
    read_write = auto()
    discard_write = auto()
    discard_read_write = auto()


class target(Enum):
    """An accessor serves whichever command its command group holds, so its target changes nothing."""

    device = auto()
    host_task = auto()


read_only = read_only_host_task = access_mode.read
write_only = write_only_host_task = access_mode.write
read_write = read_write_host_task = access_mode.read_write
