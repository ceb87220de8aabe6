"""Runs LLVM's SPIR-V back end in a new process for each module. As a script, this file is the server that forks them.

The back end cannot share a process. It ends it on anything that it cannot translate, and it keeps the labels of one
module in a static table, from which it may give them to the next.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import threading
from functools import cache

TRIPLE = "spirv64v1.2-unknown-unknown"
_EXTENSIONS = "+SPV_INTEL_subgroups"  # the one that Level Zero promises

_lock = threading.Lock()


class TranslationFailed(Exception):
    pass


def translate(llvm_ir: str) -> bytes:
    with _lock:
        server = _server(os.getpid())
        assert server.stdin
        assert server.stdout
        answer = None
        try:
            pickle.dump(llvm_ir, server.stdin)
            server.stdin.flush()
            answer = pickle.load(server.stdout)
        except (EOFError, BrokenPipeError):
            pass
        finally:
            # After an interrupt its answer would be taken for the next module's.
            if answer is None or not hasattr(os, "fork"):
                _server.cache_clear()
                _stop(server, os.getpid())
    if not isinstance(answer, bytes):
        raise TranslationFailed(answer or "its process ended")
    return answer


@cache
def _server(owner: int) -> subprocess.Popen[bytes]:
    """A process that forks gets a server of its own. It is a new program, since drivers do not allow a fork."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", __file__]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    atexit.register(_stop, server, owner)
    return server


def _stop(server: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid() and server.returncode is None:
        server.kill()
        server.communicate()


def _serve() -> None:
    import signal

    from llvmlite import binding as llvm

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.set_option("syclref", f"--spirv-ext={_EXTENSIONS}")
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine(opt=0, codemodel="default")
    while True:
        try:
            text = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        if hasattr(os, "fork") and (child := os.fork()):
            if os.waitpid(child, 0)[1]:
                return
            continue
        try:
            module = llvm.parse_assembly(text)
            module.data_layout = str(machine.target_data)
            module.verify()
            answer = machine.emit_object(module)
        except RuntimeError as error:
            answer = str(error)
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.flush()
        os._exit(0)


if __name__ == "__main__":
    _serve()
