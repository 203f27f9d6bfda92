import pytest

from commitlens.messages.footers import breaking
from commitlens.messages.prefix import conventional
from commitlens.messages.titles import clean, is_bot, is_housekeeping


@pytest.mark.parametrize(
    ("title", "kind", "scope", "breaks", "text"),
    [
        ("✨ feat(chart)!: colours", "feature", "chart", True, "Colours"),
        (":bug: fix: round heights", "fix", None, False, "Round heights"),
        ("feat: ✨ colours", "feature", None, False, "Colours"),
        ("💥 Take metres", None, None, True, "Take metres"),
        (":boom: :sparkles: Take metres", "feature", None, True, "Take metres"),
        ("⚡️ Cache the tables [skip ci]", "performance", None, False, "Cache the tables"),
        ("api!: take metres", None, "api", True, "Take metres"),
        ("net/http(client)!: take metres", None, "client", True, "Take metres"),
    ],
)
def test_prefixes(title, kind, scope, breaks, text):
    assert conventional(title)[:3] == (kind, scope, breaks)
    assert clean(title)[0] == text


@pytest.mark.parametrize(
    ("body", "note"),
    [
        ("BREAKING CHANGE: Metres.\nTicket: SEA-12\nRefs #12", "Metres."),
        ("BREAKING-CHANGE: Metres\nnow.\n\nsigned-off-by: Io <io@example.org>", "Metres now."),
        ("BREAKING CHANGE:\nMetres.\nBefore: feet\n\nCloses #4", "Metres. Before: feet"),
        ("**BREAKING CHANGE**: Use\n```\nheight: 2\n```", "Use ``` height: 2 ```"),
        ("```\nBREAKING CHANGE: what broke\n```", None),
        ("> BREAKING CHANGE: upstream says", None),
        ("Write:\n\n    BREAKING CHANGE: what broke", None),
        ("<details>\nBREAKING CHANGES: in the library\n</details>", None),
        ("BREAKING CHANGE: none", None),
        ('Explain the "BREAKING CHANGE: x" footer', None),
    ],
)
def test_breaking_footers(body, note):
    assert breaking("Take metres", f"Take metres\n\n{body}") == (note is not None, note)


@pytest.mark.parametrize(
    "title",
    [
        "[maven-release-plugin] prepare for next development iteration",
        "chore(main): release 1.2.0 (#40)",
        "chore(release): 1.2.0 [skip ci]",
        "chore: prepare Lamp v1.2.0",
        "Version Packages",
        "Bump version: 1.0.0 → 1.1.0",
        "Back to development: 1.3",
        "start version 3.1.1",
        "🔖 Release version 0.9.0",
    ],
)
def test_a_release_tools_titles(title):
    assert is_housekeeping(title)


@pytest.mark.parametrize(
    "title",
    [
        "Release the lock",
        "Prepare for Python 3.13",
        "Bump version of zlib",
        "Update zlib version",
        "fix: version",
    ],
)
def test_changes_that_only_sound_like_a_release(title):
    assert not is_housekeeping(title)


def test_bots():
    names = [
        "dependabot[bot]",
        "Renovate Bot",
        "github-actions",
        "k8s-ci-robot",
        "Ann Talbot",
        "Bo",
    ]
    assert [name for name in names if not is_bot(name)] == ["Ann Talbot", "Bo"]
