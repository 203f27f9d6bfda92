"""Each guide's commands run as they stand, and print what the guide shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

GUIDES = sorted((Path(__file__).parent.parent / "docs/guides").glob("*.md"))
NEXT = "-- next block --"


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_can_be_followed(guide):
    steps = re.findall(
        r"(?ms)^```sh\n(.*?)^```\n(?:(?:(?!```).)*?```text\n(.*?)^```)?", guide.read_text()
    )
    script = f"echo '{NEXT}'\n".join(commands for commands, _ in steps)
    names = {"GIT_AUTHOR_NAME": "Mira Example", "GIT_AUTHOR_EMAIL": "mira@example.org"}
    env = os.environ | names | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for (_, shown), out in zip(steps, done.stdout.split(NEXT), strict=True):
        parts = (re.escape(part.strip("\n")) for part in shown.split("...\n"))
        assert re.search(".*".join(parts), out, re.DOTALL), out
    assert any(shown for _, shown in steps)
