"""`syclspec serve`, as a page and a browser meet it."""

import json
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from sample_site import NAME, SPEC, Project, chromium

SERVE = [sys.executable, "-m", "syclspec", "serve", "--device", "python", "--port"]
FILE = f"{NAME}.rst"
CLEAN = SPEC.replace(":covers: doubles", ":covers: doubles, keeps-type")


class Served(Project):
    def await_address(self, process):
        self.url = next(line for line in process.stdout if line.startswith("Serving")).split()[1]

    def connect(self):
        return closing(HTTPConnection(urlsplit(self.url).netloc, timeout=30))

    def get(self, path, **headers):
        with self.connect() as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def until(self, condition):
        """The first state of the project that meets the condition."""
        deadline = time.monotonic() + 30
        with self.connect() as connection:
            connection.request("GET", "/_live/events")
            for line in connection.getresponse():
                if line.startswith(b"data:") and condition(state := json.loads(line[5:])):
                    return state
                assert time.monotonic() < deadline, state

    def notice(self, words):
        state = self.until(lambda state: not state["running"] and words in json.dumps(state["notices"]))
        return next(notice for notice in state["notices"] if words in json.dumps(notice))

    def settle(self, page_holds=""):
        self.until(lambda state: not state["running"] and not state["notices"] and page_holds in self.html)

    @property
    def html(self):
        return self.get(f"/{NAME}.html")[1]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    project = Served(tmp_path_factory.mktemp("served"))
    project.write(FILE, CLEAN)
    project.write("notes.rst", "Notes\n=====\n\n.. example:: count\n\n   open('runs.txt', 'a').write('x')\n")
    with subprocess.Popen([*SERVE, "0"], cwd=project.root, stdout=subprocess.PIPE, text=True) as process:
        try:
            project.await_address(process)
            yield project
        finally:
            process.terminate()
        # Each worker holds this pipe too, so it ends only when none is left.
        process.communicate(timeout=30)
    assert process.returncode == 0


@pytest.fixture
def served(server):
    mark = f"Turn {time.time_ns()}."
    server.write(FILE, f"{CLEAN}\n{mark}\n")
    server.settle(mark)
    return server


def line_of(words):
    return CLEAN[: CLEAN.index(words)].count("\n") + 1


def test_a_save_runs_only_the_example_that_changed(served):
    served.edit(FILE, "2 + 2 == 4", "2 + 2 == 5")
    notice = served.notice("small on python")
    assert (notice["kind"], notice["path"]) == ("failed", FILE)
    assert f"{FILE}:{line_of('2 + 2')}" in notice["details"]
    assert "Why failed on python" in served.html
    assert (served.root / "runs.txt").read_text() == "x"


def test_a_save_lints(served):
    served.edit(FILE, "its argument", "its its argument")
    assert served.notice("doubled")["line"] == line_of("its argument")


def test_saving_a_prototype_runs_its_examples(served):
    served.write(f"{NAME}.py", "FOUR = 5\ndef twice_of(value): ...")
    served.edit(FILE, "assert 2 + 2 == 4", f"import {NAME}; assert {NAME}.FOUR == 4")
    served.notice("assert 5 == 4")
    served.write(f"{NAME}.py", "FOUR = 4\ndef twice_of(value): ...")
    served.settle()


def test_a_broken_prototype_is_reported_only_at_what_it_fails(served):
    served.write(f"{NAME}.py", "FOUR = (")
    state = served.until(lambda state: not state["running"] and "SyntaxError" in json.dumps(state["notices"]))
    assert "test summary" not in json.dumps(state["notices"])
    served.write(f"{NAME}.py", "FOUR = 4\ndef twice_of(value): ...")
    served.settle()


def test_an_example_that_hangs_holds_up_neither_the_page_nor_the_next_save(served):
    served.edit(FILE, "assert 2 + 2 == 4", "import time; time.sleep(600)")
    served.until(lambda state: state["running"] and "sleep" in served.html)
    served.edit(FILE, "time.sleep(600)", "assert time")
    served.settle()


def test_a_slow_suite_does_not_hold_up_an_example(served):
    test = served.write("conformance/test_slow.py", "import time\ndef test_slow(): time.sleep(600)")
    served.until(lambda state: state["running"])
    served.edit(FILE, "2 + 2 == 4", "2 + 2 == 6")
    served.until(lambda state: state["running"] and "== 6" in json.dumps(state["notices"]))
    test.unlink()


def test_a_test_file_that_cannot_be_imported_is_reported(served):
    test = served.write("conformance/test_new.py", "import no_such_module")
    served.notice("no_such_module")
    test.unlink()


def test_broken_settings_are_shown_until_they_are_mended(served):
    served.write("pyproject.toml", "[")
    assert served.notice("pyproject.toml")["kind"] == "error"
    served.write("pyproject.toml", "")
    served.settle()


def test_the_next_save_makes_good_a_deleted_build_folder(served, tmp_path):
    (served.root / "build").rename(tmp_path / "build")  # In one step, as the next builder may be writing there.
    (served.root / "build" / "serve").mkdir(parents=True, exist_ok=True)
    served.edit(FILE, "Pass --flag.", "Cleaned.")
    served.settle("Cleaned.")
    assert "spec-verdict passed" in served.html
    assert served.get("/notes.html")[0] == 200


def test_an_edit_to_the_expectations_is_followed(served):
    served.write("conformance/expectations.toml", f'[[failure]]\nid = "{FILE}"\ndevice = "*"\nreason = "Known."')
    assert served.notice("this passes, so remove it")["kind"] == "failed"
    (served.root / "conformance/expectations.toml").unlink()
    served.settle()


def test_documents_that_come_back_are_served_again(served):
    notes = (served.root / "notes.rst").read_text()
    for name in ("notes.rst", FILE):
        (served.root / name).unlink()
    served.until(lambda state: served.get(f"/{NAME}.html")[0] == 404 or "no documents" in json.dumps(state))
    served.write(FILE, CLEAN)
    served.settle("Doubling")
    served.write("notes.rst", notes)


def test_only_the_site_is_served_and_only_to_this_machine(server):
    assert urlsplit(server.url).hostname == "127.0.0.1"
    assert server.get("/")[0] == 200
    assert server.get("/", Host="rebound.invalid")[0] == 403
    for path in ("/../../pyproject.toml", "/.doctrees/environment.pickle", "/_live/../server.py", "/_static/"):
        assert server.get(path)[0] == 404


def test_a_port_that_is_taken_is_an_error(server):
    done = subprocess.run([*SERVE, str(urlsplit(server.url).port)], cwd=server.root, capture_output=True, text=True)
    assert (done.returncode, "--port" in done.stderr) == (2, True)


@pytest.mark.ci_only
def test_an_open_page_follows_each_save(served):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{served.url}{NAME}.html")
        panel = page.locator("#syclspec-live")
        expect(panel).to_contain_text("No findings or failures")
        served.write(FILE, CLEAN.replace("== 4", "== '<i>5</i>'").replace("its argument", "its its argument"))
        expect(panel.locator("summary")).to_have_text("1 failure, 1 finding")
        expect(panel.locator("pre")).to_contain_text("<i>5</i>")
        expect(panel.get_by_text(f"{FILE}:{line_of('its argument')}", exact=True)).to_be_visible()
        expect(page.locator(".spec-example .spec-verdict").first).to_have_text("failed")
