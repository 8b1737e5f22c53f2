from dataclasses import dataclass
from pathlib import Path

from hushvote.files import write_json
from hushvote.jobs.batch import RECEIPT
from hushvote.jobs.job import Job
from hushvote.jobs.ledger import Ledger
from hushvote.jobs.runner import Runner


@dataclass(frozen=True, kw_only=True)
class Pause(Job):
    after: Path | None = None

    def run(self, out):
        raise AssertionError("the clock runs no job")


class Clock:
    """Two workers on which a job takes as long as its work."""

    def __init__(self):
        self.now, self.ends, self.started = 0, {}, {}

    def room(self, running):
        return 2 - running

    def start(self, batches):
        for batch in batches:
            self.started[batch.jobs[0].output.name], self.ends[batch] = self.now, self.now + batch.jobs[0].work

    def wait(self):
        batch = min(self.ends, key=self.ends.get)
        self.now = self.ends.pop(batch)
        write_json(batch.scratch / RECEIPT, [{}])
        return [batch]

    def close(self):
        pass


def test_a_job_starts_once_its_input_is_made_and_progress_goes_by_work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("hushvote.jobs.runner.REFRESH_SECONDS", (0, 0))
    jobs = [
        Pause(output=Path("exp/small"), work=1),
        Pause(output=Path("exp/long"), work=90),
        Pause(output=Path("exp/short"), work=1),
    ]
    jobs.append(Pause(output=Path("exp/next"), work=8, after=Path("exp/short")))
    ledger, clock = Ledger(), Clock()
    Runner(ledger, clock, logs=Path("log"), environment={}).run(jobs, ledger.forecast(jobs), force=False)
    assert clock.started == {"long": 0, "short": 0, "next": 1, "small": 9}
    assert any(" 10% " in line and "3/4 jobs" in line for line in capsys.readouterr().err.split("\r"))
