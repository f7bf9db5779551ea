import time

from sandbox.cli.progress_bar import progress_bar


def test_a_log_gets_lines_while_long_work_is_silent(capsys):
    with progress_bar(quiet=0.001) as progress:
        for stage, share, line in [("Reading [a]", 0, "Reading [a] ("), ("Writing", 0.5, "at 50%")]:
            progress(stage, share)
            while line not in capsys.readouterr().err:
                time.sleep(0.001)
    assert not capsys.readouterr().out


def test_short_work_leaves_a_log_empty(capsys):
    with progress_bar() as progress:
        progress("Writing", 0.5)
    assert capsys.readouterr() == ("", "")
