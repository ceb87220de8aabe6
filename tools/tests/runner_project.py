"""A project in a temporary folder, on which the tests run `syclspec` and `pytest` as users do."""

import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

NAME = "sycl_ext_acme_demo"
SPEC = f"spec/{NAME}.rst"


def example(name, code, **options):
    head = "".join(f"   :{key}: {value}\n" for key, value in options.items())
    return f".. example:: {name}\n{head}\n{textwrap.indent(textwrap.dedent(code).strip(), '   ')}\n\n"


def spec(*examples, name=NAME, **header):
    options = "".join(f"   :{key}: {value}\n" for key, value in ({"status": "proposed"} | header).items())
    macro = "" if header else f"Feature test macro\n==================\n\nThis predefines ``{name.upper()}``.\n\n"
    return (
        f"{'=' * len(name)}\n{name}\n{'=' * len(name)}\n\n.. extension::\n{options}\n{macro}"
        f".. requirement:: works\n\n   It must work.\n\n{''.join(examples)}"
    )


def has_ended(pids):
    """Takes ids with commas between. Waits a little, since a killed process takes a moment to go."""
    for _ in range(100):
        states = subprocess.run(["ps", "-o", "stat=", "-p", str(pids)], capture_output=True, text=True).stdout.split()
        if all(state.startswith("Z") for state in states):
            return True
        time.sleep(0.05)
    return False


@dataclass
class Project:
    root: Path

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(textwrap.dedent(text))

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    def line_of(self, path, text):
        whole = (self.root / path).read_text()
        return whole[: whole.index(text)].count("\n") + 1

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
            stdout, stderr = process.communicate(timeout=600)
        assert "Traceback (most recent call last)" not in stderr, stderr
        assert "INTERNALERROR" not in stdout, stdout
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def syclspec(self, *arguments, **variables):
        return self.run("syclspec", *arguments, **variables)

    def recorded(self, device="reference", folder="build/results"):
        files = (json.loads(path.read_text()) for path in (self.root / folder).glob("*.json"))
        return next(file for file in files if file["device"]["name"] == device)

    def results(self, device="reference", folder="build/results"):
        """By the name of the example or test, without its file."""
        return {name.partition("::")[2]: result for name, result in self.recorded(device, folder)["results"].items()}

    def outcomes(self, device="reference", folder="build/results"):
        return {name: result["outcome"] for name, result in self.results(device, folder).items()}
