"""Prototype: whether a queue's commands have all completed."""

import syclref as sycl
from syclref.extension import Extension, has_waiting_commands

__tracebackhide__ = True

extension = Extension("sycl_khr_queue_empty_query")


@extension.member(sycl.queue)
def khr_empty(self):
    if has_waiting_commands(self):
        return False
    self.wait()
    return True
