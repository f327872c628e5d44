import os
import signal

import pytest

from fner.cli._pool import process_pool
from fner.errors import FnerError, ModelError

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # other tests leave threads behind


def work(task):
    if task == "refuse":
        raise ModelError("no such model")
    if task == "die while answering":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        return bytes(200_000_000)
    return os.getpid(), task


def test_tasks_run_in_other_processes_and_errors_come_back():
    with process_pool(work, 2) as submit:
        answers = [future.result(30) for future in [submit(number) for number in range(20)]]
        with pytest.raises(ModelError, match="no such model"):
            submit("refuse").result(30)
    assert [task for _, task in answers] == list(range(20))
    assert os.getpid() not in {pid for pid, _ in answers}


def test_a_process_that_dies_is_an_error_and_no_hang():
    with process_pool(work, 2) as submit, pytest.raises(FnerError, match="a process died"):
        submit("die while answering").result(30)
