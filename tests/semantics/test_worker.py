import os
import tempfile
import time

import pytest

from commitlens.semantics import worker


@pytest.mark.skipif(not worker._can_start(), reason="needs a second core")
def test_the_worker_does_the_work_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path / "temporary"))
    folder.mkdir()
    with worker.mapping(eval, ["__import__('os').getpid()"]) as results:
        deadline = time.monotonic() + 60
        while not list(folder.glob("*/0")) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert results() != [os.getpid()]
    assert not list(folder.iterdir())
