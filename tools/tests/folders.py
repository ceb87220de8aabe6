"""A temporary folder, in which the tests write files and run commands as users do."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Workspace:
    root: Path
    seconds_for_a_command = 60

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def start(self, module, *arguments, **variables):
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("SYCLREF", "PYTEST"))}
        return subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            cwd=self.root,
            env=environment | variables,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, module, *arguments, **variables):
        with self.start(module, *arguments, **variables) as process:
            try:
                stdout, stderr = process.communicate(timeout=self.seconds_for_a_command)
            finally:
                process.kill()
        assert "Traceback" not in stderr, stderr
        assert "INTERNALERROR" not in stdout, stdout
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def syclspec(self, *arguments, **variables):
        return self.run("syclspec", *arguments, **variables)
