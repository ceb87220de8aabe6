"""A project in a temporary folder, on which the tests run `syclspec` and `pytest` as users do."""

import json
import subprocess
import textwrap
import time

from folders import Workspace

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


class Project(Workspace):
    seconds_for_a_command = 600

    def write(self, name, text):
        return super().write(name, textwrap.dedent(text))

    def line_of(self, path, text):
        whole = (self.root / path).read_text()
        return whole[: whole.index(text)].count("\n") + 1

    def recorded(self, device="reference", folder="build/results"):
        files = (json.loads(path.read_text()) for path in (self.root / folder).glob("*.json"))
        return next(file for file in files if file["device"]["name"] == device)

    def results(self, device="reference", folder="build/results"):
        """By the name of the example or test, without its file."""
        return {name.partition("::")[2]: result for name, result in self.recorded(device, folder)["results"].items()}

    def outcomes(self, device="reference", folder="build/results"):
        return {name: result["outcome"] for name, result in self.results(device, folder).items()}
