import io
import json
import textwrap
from typing import NamedTuple

import hypothesis
import pytest

pytest.register_assert_rewrite("support")

from c3.cli.main import run  # noqa: E402
from c3.solver import Evaluator  # noqa: E402
from c3.solver.system.machine import usable_cores  # noqa: E402
from c3.solver.system.sandbox.systems import missing_sandbox  # noqa: E402

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """The plugin would count cores that this process may not use."""
    return usable_cores()


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: give --slow"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(scope="session", autouse=True)
def shared_db(tmp_path_factory):
    """Keeps the user's own tables out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("C3_DB", str(folder := tmp_path_factory.mktemp("db")))
        yield folder


@pytest.fixture(scope="session", autouse=True)
def classes_without_a_sandbox():
    """Where a class would be refused, as on Windows, it runs as one submission does."""
    with pytest.MonkeyPatch.context() as patch:
        if missing_sandbox():
            for module in ("grading.grade", "tournaments.tournament"):
                patch.setattr(f"c3.solver.classroom.{module}.enforceable", as_one_submission)
        yield


def as_one_submission(policy, programs, on_notice, is_class):
    from c3.solver.classroom.confinement import enforceable

    return enforceable(policy, programs, lambda _: None, is_class=False)


@pytest.fixture(scope="session")
def searcher():
    return Evaluator(tables=False)


@pytest.fixture(scope="session")
def evaluator(shared_db):
    return Evaluator()


@pytest.fixture
def c3(capsys, monkeypatch, tmp_path):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, *more, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return Outcome(run([*line.split(), *map(str, more)]), *capsys.readouterr())

    return invoke


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8", newline="")
        return path

    return write_file


def pytest_terminal_summary(terminalreporter, config):
    """List the skipped tests, which `.ci/run` runs again once it has installed what they need."""
    if hasattr(config, "cache"):
        skipped = sorted({report.nodeid for report in terminalreporter.stats.get("skipped", [])})
        (config.cache.mkdir("c3") / "skipped").write_text("\n".join(skipped), encoding="utf-8")
