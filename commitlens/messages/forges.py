"""The forges: how each words a merge, and where it shows commits and pull requests.

To read another forge's merges, or link to its pages, add an entry to `SERVICES`.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from commitlens.regex import lazy_regex

#: The words by which a message closes an issue, as a pattern in lower case.
CLOSES = r"(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?)"
_NUMBER = r"(?P<number>\d{1,9})\b"
_BRANCH = r"(?P<branch>[^\s',]{1,200})"
# The first line of the body, unless a trailer or a list of commits stands in the title's place.
_TITLE_BELOW = (
    r"[^\n]*+(?:\n\s*+(?!See merge request|\* commit '|# Conflicts|[A-Z][a-z]+-(?i:by|off-by): )"
    r"(?P<title>[^\n]+))?"
)
_LATER_LINE = r"(?s:.*)^"
_REVIEWED_ON = rf"{_LATER_LINE}Reviewed-on: (?P<url>https?://\S{{1,300}}"

#: Several forges end a squashed pull request's title like this.
_SQUASHED = lazy_regex(r"\((?:#|[\w./-]{0,200}!)(\d{1,9})\)\.?$")
_REMOTE = lazy_regex(
    r"(?:(?P<scheme>https?|ssh|git)://(?:[^/?#\\]*@)?(?P<host>[\w.-]+)(?P<port>:\d+)?/"
    r"|[\w.-]+@(?P<scp>[\w.-]+):/?)(?P<path>[\w.~%/-]+?)(?:\.git)?/*"
)
# An alias from ~/.ssh/config has no dot, or has more after a public forge's own name.
_SSH_ALIAS = lazy_regex(
    r"[^.]*|.*\.(?![a-z]+$|\d+$)[^.]*|.+[-_](?:git(?:hub|lab)\.com|bitbucket\.org)"
    r"|(?!(?:alt)?ssh\.).+\.(?:git(?:hub|lab)\.com|bitbucket\.org)"
    r"|(?:git(?:hub|lab)\.com|bitbucket\.org)\.(?!cn$|[a-z]{2}$)[^.]+|(?:github|gitlab)\.(?!com$)\w+"
)


class Service(NamedTuple):
    name: str
    #: Found in `host/path` of the clone URLs that are surely this service's.
    remotes: str
    #: Pages, relative to the repository's home.
    commit: str = "/commit/{id}"
    compare: str | None = "/compare/{old}...{new}"
    pull_request: str | None = None
    issue: str | None = None
    #: Pairs of words that a merge's message must hold, and a pattern for it from its start. The
    #: groups are `number`, and any of `title`, `branch` (the one merged), its `owner` and `url`.
    merges: tuple[tuple[str, str], ...] = ()
    #: Substitutions that turn `host/path` of a clone URL into that of the home page.
    homes: tuple[tuple[str, str], ...] = ()


#: The first entry that fits counts, so the more particular ones come first.
SERVICES = (
    Service(
        "bitbucket-server",
        remotes=r"^[^/]+(?:/[^/]+)?/scm/[^/]+/[^/]+$|^[^/]+:7999/|/projects/[^/]+/repos/[^/]+$"
        r"|^(?:bitbucket\.(?!org/)|stash\.)",
        commit="/commits/{id}",
        compare="/compare/commits?sourceBranch={new}&targetBranch={old}",
        pull_request="/pull-requests/{number}",
        merges=(
            (
                "Pull request #",
                rf"Pull request #{_NUMBER}: (?P<title>[^\n]+)"
                rf"(?:\s+Merge in \S+ from {_BRANCH} to )?",
            ),
            ("Merge pull request #", rf"Merge pull request #{_NUMBER} in \S+ from {_BRANCH} to "),
        ),
        homes=(
            (r"^([^/]+)/([^/]+)/([^/]+)$", r"\1/scm/\2/\3"),
            (r"/scm/~([^/]+)/([^/]+)$", r"/users/\1/repos/\2"),
            (r"/scm/([^/]+)/([^/]+)$", r"/projects/\1/repos/\2"),
        ),
    ),
    Service(
        "bitbucket",
        remotes=r"^[^/]*bitbucket",
        commit="/commits/{id}",
        compare="/branches/compare/{new}%0D{old}",
        pull_request="/pull-requests/{number}",
        issue="/issues/{number}",
        merges=(("Merged in ", rf"Merged in {_BRANCH} \(pull request #{_NUMBER}{_TITLE_BELOW}"),),
        homes=((r"^altssh\.", ""),),
    ),
    Service(
        "azure",
        remotes=r"^(?:ssh\.)?dev\.azure\.com\b|^[^/]+\.visualstudio\.com\b|/_git/",
        compare="/branchCompare?baseVersion={old_type}{old}&targetVersion={new_type}{new}",
        pull_request="/pullrequest/{number}",
        merges=(
            (
                "Merged PR ",
                rf"Merged PR {_NUMBER}: *(?:Merge {_BRANCH} to \S+$|(?P<title>[^\n]+))?",
            ),
            ("Merge pull request ", rf"Merge pull request {_NUMBER} from {_BRANCH} into "),
        ),
        homes=((r"^(?:ssh|vs-ssh)\.[^/]+/v3/([^/]+/[^/]+)/", r"dev.azure.com/\1/_git/"),),
    ),
    Service(
        "gitea",
        remotes=r"^[^/]*(?:gitea|forgejo|codeberg)",
        pull_request="/pulls/{number}",
        issue="/issues/{number}",
        merges=(
            (
                "Merge pull request '",
                rf"Merge pull request '(?P<title>[^\n]*)' \([#!]{_NUMBER}\) from {_BRANCH}"
                rf"(?:{_REVIEWED_ON}/pulls/\d+))?",
            ),
            ("Reviewed-on: ", rf"{_REVIEWED_ON}/pulls/{_NUMBER})"),
        ),
    ),
    Service(
        "gitlab",
        remotes=r"^[^/]*gitlab",
        commit="/-/commit/{id}",
        compare="/-/compare/{old}...{new}",
        pull_request="/-/merge_requests/{number}",
        issue="/-/issues/{number}",
        merges=(
            (
                "See merge request ",
                rf"(?:Merge branch '{_BRANCH}' into {_TITLE_BELOW})?+{_LATER_LINE}See merge request"
                rf" (?:[\w./-]{{0,200}}!|(?=(?P<url>https?://\S+))\S+/merge_requests/){_NUMBER}",
            ),
        ),
        homes=((r"^altssh\.", ""),),
    ),
    Service(
        "github",
        remotes=r"^[^/]*github|^(?:gitbox|git-wip-us)\.apache\.org/",
        pull_request="/pull/{number}",
        issue="/issues/{number}",
        merges=(
            (
                "Merge pull request #",
                rf"Merge pull request #{_NUMBER}(?: from (?:(?P<owner>[^\s/]+)/)?{_BRANCH})?"
                rf"{_TITLE_BELOW}",
            ),
            (  # bors
                " merge of #",
                rf"(?:Auto|Rollup) merge of #{_NUMBER}(?: - [^\s:]+:{_BRANCH})?{_TITLE_BELOW}",
            ),
        ),
        # The ASF's pull requests are on GitHub.
        homes=((r"^[^/]+\.apache\.org/(?:.*/)?", "github.com/apache/"), (r"^ssh\.", "")),
    ),
    Service(
        "gerrit",  # as Gitiles shows it; only a commit's trailer gives the address of its review
        remotes=r"^[^/]+\.googlesource\.com/",
        commit="/+/{id}",
        compare="/+log/{old}..{new}",
        merges=(("Reviewed-on: ", rf"{_REVIEWED_ON}/{_NUMBER})/?$"),),
        homes=((r"(?:-review)?(\.googlesource\.com)/(?:a/)?", r"\1/"),),
    ),
)
_BY_NAME = {service.name: service for service in SERVICES}
# A form's words are in the first line, unless the form looks at later ones.
_MERGES = [
    (words, _LATER_LINE in form, service, form)
    for service in SERVICES
    for words, form in service.merges
]


class Merge(NamedTuple):
    """What a forge wrote into a commit's message about the pull request that it merged."""

    number: int
    #: The forge whose wording it is; None where several share it.
    service: str | None = None
    #: The pull request's title, where the subject is not that already.
    title: str | None = None
    branch: str | None = None
    url: str | None = None
    #: Whose repository the branch was in.
    owner: str | None = None

    def is_from_fork(self, owner: str | None) -> bool:
        """Whether the merged branch is known to be someone else's than the repository's `owner`."""
        return bool(self.owner) and (self.owner or "").lower() != (owner or "").lower()


@cache
def _pattern(form: str) -> re.Pattern[str]:
    return re.compile(form, re.MULTILINE)


@lru_cache(maxsize=8192)  # asked for a commit's number, its link, and each use of its title
def read_merge(subject: str, message: str = "") -> Merge | None:
    """Return the pull request that a merge or a squash names. `message` may be unknown."""
    text = message.lstrip() or subject
    first = text.partition("\n")[0]
    squashed = _SQUASHED.search(subject.rstrip()[-250:]) or _SQUASHED.search(first[-250:])
    for words, anywhere, service, form in _MERGES:
        if words in (text if anywhere else first) and (match := _pattern(form).match(text)):
            found, number = match.groupdict(), int(match["number"])
            # A squash may quote the trailers of the commits in it.
            if squashed and int(squashed[1]) != number and not text.startswith(words):
                continue
            title = (found.get("title") or "").strip() or None
            return Merge(number, service.name, title, *map(found.get, ("branch", "url", "owner")))
    return Merge(int(squashed[1])) if squashed else None


def pull_request_of(subject: str, message: str = "") -> int | None:
    """Return the number of the pull request that a merge or a squash names."""
    return merge.number if (merge := read_merge(subject, message)) else None


def closed_pull_request(message: str) -> int | None:
    """Return the number in "This closes #36", by which a commit closes a mirror's pull request."""
    match = (
        re.search(r"\b[Tt]his closes #(\d{1,9})\b", message) if "his closes" in message else None
    )
    return int(match[1]) if match else None


class Forge(NamedTuple):
    """One repository's pages on the web."""

    home: str
    service: Service

    @staticmethod
    @lru_cache(maxsize=256)
    def of(url: str | None, *, any_host: bool = False, name: str | None = None) -> "Forge | None":
        """Return the pages behind a clone URL, without its credentials; None if we cannot tell.

        `name` says which service the host runs. With `any_host`, an unknown one is like GitHub.
        """
        if not (match := _REMOTE.fullmatch(url or "")):
            return None
        host, port, web = match["host"] or match["scp"], match["port"] or "", match["scheme"]
        if web not in ("http", "https") and _SSH_ALIAS.fullmatch(host):
            return None
        known = (s for s in SERVICES if _pattern(s.remotes).search(f"{host}{port}/{match['path']}"))
        service = _BY_NAME.get(name or "") or next(known, _BY_NAME["github"] if any_host else None)
        if not service:
            return None
        scheme, port = (web, port) if web in ("http", "https") else ("https", "")
        place = f"{host}{port}/{match['path']}"
        for old, new in service.homes:
            place = re.sub(old, new, place, count=1)
        return Forge(f"{scheme}://{place}", service)

    def _page(self, form: str | None, **values: object) -> str | None:
        return form and self.home + form.format(**values)

    def commit(self, id: str) -> str | None:
        return self._page(self.service.commit, id=id)

    @property
    def owner(self) -> str:
        return self.home.split("/")[3]

    def compare(self, old: str, new: str) -> str | None:
        """Return the URL that compares two tags or commit ids."""
        from urllib.parse import quote

        ends = {"old": old, "new": new}
        types = {
            f"{side}_type": "GC" if re.fullmatch("[0-9a-f]{40,64}|[0-9a-f]{12}", end) else "GT"
            for side, end in ends.items()
        }
        return self._page(self.service.compare, old=quote(old), new=quote(new), **types)

    def pull_request(self, number: int) -> str | None:
        return self._page(self.service.pull_request, number=number)

    def issue(self, number: int) -> str | None:
        return self._page(self.service.issue, number=number)


def pull_request_url(merge: Merge, forge: Forge | None) -> str | None:
    """Return the page of a merged pull request. A mirror on another forge does not have it."""
    if merge.url or not forge:
        return merge.url
    # Gitea and Bitbucket Server once worded their merges as GitHub does.
    foreign = merge.service not in (None, "github", forge.service.name)
    return None if foreign else forge.pull_request(merge.number)
