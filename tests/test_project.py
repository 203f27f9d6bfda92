"""The docs, the fixtures and the package stay true to the program."""

import re
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import fields
from pathlib import Path

import pytest

import commitlens
from benchmarks import corpus
from commitlens.config import load_config
from commitlens.model import INTERNAL
from docs import reference
from fixtures import demo, sample
from fixtures.damage import body_of
from fixtures.mailer import Mailer
from fixtures.sample import MAIL

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference.page(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    assert [(path, anchor) for path, anchor in targets if not leads(page, path, anchor)] == []


def leads(page, path, anchor):
    if not (target := page.parent / path if path else page).exists():
        return False
    titles = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
    return not anchor or anchor in (
        re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles
    )


def test_the_settings_in_the_docs_load(save):
    examples = [text for page in PAGES for text in blocks(page, "toml")]
    assert all(tomllib.loads(text) and load_config(save(text)) for text in examples)
    assert len(examples) >= 2


def test_the_python_in_the_docs_runs(sample, monkeypatch, capsys):
    monkeypatch.chdir(sample.repo.path)
    for text in blocks("docs/api.md", "python"):
        exec(text.replace("commits.mbox", str(ROOT / "fixtures/lighthouse.mbox")), {})
    assert "third_party/lens" in capsys.readouterr().out


@pytest.mark.parametrize("name", commitlens.__all__)
def test_every_public_name_and_field_is_documented(name):
    page, value = (ROOT / "docs/api.md").read_text(), getattr(commitlens, name)
    names = [name]
    if hasattr(value, "__dataclass_fields__"):
        names += [
            field.name for field in fields(value) if field.init and field.metadata != INTERNAL
        ]
    assert [word for word in names if not re.search(rf"`{word}\b", page)] == []


def test_the_sample_mail_is_what_the_mailer_sends(tmp_path):
    def digest(path):
        return [
            (n.pusher, n.ref, n.old, n.new, [(c.id, c.message, len(c.files)) for c in n.commits])
            for n in commitlens.parse(path)
        ]

    (tmp_path / "mbox").write_bytes(sample.make_mail(tmp_path))
    assert digest(tmp_path / "mbox") == digest(sample.MAIL), "run `python -m fixtures.sample`"


def test_the_benchmarks_mail_is_what_the_mailer_sends(repo):
    repo.commit("Start", {"a.txt": "one\n" * 9})
    (mailer := Mailer(repo)).skip()
    id = repo.commit("Change", {"a.txt": None, "b.txt": "one\n" * 9, "wide": "x" * 900 + "\n"})
    real, ((_, made),) = body_of(mailer.push()[-1]), corpus.bodies(repo.path, [id])
    assert real[real.index(f"commit {id}") :].startswith(made[made.index(f"commit {id}") :])


def test_the_demo(tmp_path, capfd):
    demo.main(tmp_path / "demo")
    out = capfd.readouterr().out
    for expected in ("FInplaceIdentity", "verified: the clone", "### Breaking", "FAILED rewind"):
        assert expected in out


def test_the_readme_shows_real_output(sample, cli, monkeypatch):
    monkeypatch.chdir(sample.repo.path)
    shown = blocks(ROOT / "README.md", "console")
    for block in shown:
        command, _, expected = block.partition("\n")
        out = cli(*command.split()[2:], "--mail", MAIL).out
        assert re.fullmatch(".*".join(map(re.escape, expected.split("...\n"))), out, re.DOTALL)
    assert len(shown) == 3


def test_the_wheel_holds_the_whole_package(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "commitlens").rglob("*") if path.is_file())
    assert packed == {p.relative_to(ROOT).as_posix() for p in files if p.suffix != ".pyc"}
    assert "commitlens/py.typed" in packed
