import sys

import pytest

from benchmarks.whole_command import attempt, run


@pytest.mark.parametrize(
    ("program", "status"),
    [
        ("import sys; print('Broken\\n', file=sys.stderr); sys.exit(3)", 3),
        ("import os; os.kill(os.getpid(), 9)", -9),
    ],
)
def test_a_failed_command_is_never_timed_as_a_success(program, status):
    assert attempt([sys.executable, "-c", program]).status == status
    with pytest.raises(SystemExit, match=f"ended with {status}"):
        run([sys.executable, "-c", program])


def test_a_command_that_only_warns_has_succeeded():
    cost = run([sys.executable, "-c", "import sys; print('Careful', file=sys.stderr)"])
    assert (cost.status, cost.said) == (0, "Careful")
