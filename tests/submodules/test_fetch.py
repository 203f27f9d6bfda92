"""--fetch, against folders and loopback servers of the test's own."""

import fcntl
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from commitlens.git.cache import cache_folder
from fixtures.repo import Repo
from tests.submodules.world import GATE, PATH, Lens, codes, entry, messages, moves, snapshot

REMOTE = ("--fail-on", "unpublished,off-branch")


@pytest.fixture
def fetch(check, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda *arguments, history=None: check("HEAD", "--fetch", *arguments, history=history)


def cache():
    (folder,) = cache_folder().iterdir()
    return Repo(folder, exists=True)


def test_commits_alone_go_to_the_cache_and_nothing_to_the_clone(
    project, lens, fetch, local_remotes
):
    project.bump(lens.c[0])
    before = snapshot(project.path)
    result = fetch(*GATE)
    assert (result.code, moves(result), result.err) == (1, [("rewind", 0, 2)], "")
    assert result.json["changes"][0]["new_tag"] == "v1.0"
    assert snapshot(project.path) == before
    kinds = cache().git("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
    assert set(kinds.split()) == {"commit", "tag"}


def test_it_deepens_only_as_needed_and_reuses_the_cache(project, fetch, tmp_path, local_remotes):
    long = Repo(tmp_path / "long")
    commit = "commit refs/heads/main\ncommitter A <a@example.org> {} +0000\ndata 0\n\n"
    long.git("fast-import", "--quiet", input="".join(map(commit.format, range(1300))).encode())
    project.declare(entry(long.path.as_uri()))
    project.bump(long.id())
    for back, lost, held in ((5, 5, 100), (150, 145, 1100), (1200, 1050, 1300)):
        project.bump(long.id(f"HEAD~{back}"))
        assert moves(fetch()) == [("rewind", 0, lost)]
        assert cache().git("rev-list", "--count", "--all") == str(held)


def test_the_remote_decides_what_is_published_now(project, fetch, tmp_path, local_remotes):
    upstream = Lens(tmp_path / "upstream")
    stale = upstream.clone(tmp_path / "stale")
    stale.git("fetch", "-q", "origin", upstream.stray)
    project.pin(PATH, upstream.stray)
    project.declare(entry(upstream.path.as_uri()))
    project.bump(upstream.c[3])
    project.bump(upstream.stray)
    result = fetch(*REMOTE)
    assert (moves(result), codes(result)) == ([("forward", 1, 0)], ["unpublished", "off-branch"])
    upstream.git("update-ref", "refs/heads/main", upstream.stray)
    assert codes(fetch(*REMOTE, history=stale)) == []
    upstream.git("update-ref", "refs/heads/main", upstream.c[3])
    upstream.git("tag", "v2", upstream.stray)
    assert codes(fetch(*REMOTE)) == ["off-branch"]
    upstream.git("tag", "-d", "v2")
    assert codes(fetch(*REMOTE)) == ["unpublished", "off-branch"]


def test_a_new_url_has_to_hold_the_pin_itself(project, lens, fetch, tmp_path, local_remotes):
    empty = Repo(tmp_path / "fork")
    empty.commit("Something else")
    project.declare(entry(empty.path.as_uri()))
    assert codes(fetch(*REMOTE, history=lens)) == ["unpublished", "off-branch"]


def test_a_commit_that_the_remote_lacks(project, fetch, local_remotes):
    project.bump("1234567" * 5 + "abcde")
    result = fetch("--fail-on", "rewind,unpublished")
    assert codes(result) == ["unpublished", "undecided"]
    assert "remote does not have one of the commits" in messages(result)[1]


def test_nothing_is_fetched_unasked_or_unneeded(project, lens, check, fetch, local_remotes):
    project.bump(lens.c[3])
    assert (check("HEAD", *GATE, history=None).code, fetch(*GATE, history=lens).code) == (1, 0)
    assert not cache_folder().exists()


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("ext::touch {marker}", "transport 'ext' not allowed"),
        ("file://{lens}", "transport 'file' not allowed"),
        ("{lens}", "transport 'file' not allowed"),
        ("--upload-pack=touch {marker}", "its URL is not known"),
    ],
)
def test_transports_that_git_refuses_for_submodules(project, lens, fetch, tmp_path, url, reason):
    project.declare(entry(url.format(marker=tmp_path / "marker", lens=lens.path)))
    project.bump(lens.c[3])
    result = fetch(*GATE)
    assert (result.code, codes(result)) == (1, ["undecided"])
    assert reason in messages(result)[0]
    assert not (tmp_path / "marker").exists()


@pytest.fixture
def locked_server():
    """Asks for a password, and notes each one that it is given."""
    offered = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            offered.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", offered
        server.shutdown()


def test_it_never_asks_for_a_password(project, lens, fetch, locked_server, save, monkeypatch):
    host, offered = locked_server
    ask = save("#!/bin/sh\necho typed\n")
    ask.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(ask))
    monkeypatch.setenv("SSH_ASKPASS", str(ask))
    project.declare(entry(f"http://{host}/lens.git"))
    project.bump(lens.c[3])
    assert "terminal prompts disabled" in messages(fetch(*GATE))[0]
    assert offered == [None]


def test_a_jobs_token_is_used_but_neither_shown_nor_kept(project, lens, fetch, locked_server):
    host, offered = locked_server
    project.declare(entry("../lens.git"))
    project.bump(lens.c[3])
    for token in ("secret1", "secret2"):
        project.git("config", "remote.origin.url", f"http://ci:{token}@{host}/app.git")
        result = fetch(*GATE)
        assert (result.code, "secret" in result.out + result.err) == (1, False)
    assert len(set(filter(None, offered))) == 2
    assert not any(b"secret" in content for content in snapshot(cache().path).values())


def test_a_silent_server_runs_out_of_time(project, lens, fetch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        project.declare(entry(f"git://127.0.0.1:{server.getsockname()[1]}/lens.git"))
        project.bump(lens.c[3])
        result = fetch(*GATE, "--timeout", "0.3")
    assert (result.code, codes(result)) == (1, ["undecided"])
    assert "no answer within 0.3 seconds" in messages(result)[0]


def test_a_killed_fetch_does_not_spoil_the_cache(project, lens, fetch, local_remotes):
    project.bump(lens.c[3])
    fetch()
    cache().git("update-ref", "-d", "refs/remotes/origin/side")
    (cache().path / "refs/remotes/origin/side.lock").touch()
    assert fetch(*GATE).code == 0


def test_a_cache_in_use_is_waited_for(project, lens, fetch, local_remotes):
    project.bump(lens.c[3])
    fetch()
    with (cache().path / "claim").open() as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        assert "another process is using the cache" in fetch("--timeout", "0.1").err
