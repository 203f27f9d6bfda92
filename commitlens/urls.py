"""The URLs of remotes, submodules and mail archives."""

import re

from commitlens.regex import lazy_regex

#: The mail archive that `fetch` asks, unless told another.
DEFAULT_SERVER = "https://lists.apache.org"

# The host ends at the first of / ? # and \, so in `https://a.example#@b.example` it is a.example.
# After `name:` and no port, an unescaped one of those can only be part of a password.
_USER = lazy_regex(r"(?<=://)(?:[^/?#\\:\[]*+:(?!\d*+(?:[/?#\\]|$)).*@|[^/?#\\]*@)")
_SCP_PASSWORD = lazy_regex(r"^([^/:@]++):[^/]*@(?=[^/:@]++:)")
_QUERY = lazy_regex(r"\?[^#]*+")
_PLACE = lazy_regex(r"(?:[^/]*://(?:[^/]*@)?([^/]*?)(?::\d*)?(?=/|$)|(?:[^/]*@)?([^/:]++):)(.*)")


def repo_name(location: str) -> str:
    """Return the last part of a repository's URL or path, without `.git`."""
    return location.rstrip("/").removesuffix(".git").rpartition("/")[2]


def resolve_url(url: str, base: str | None) -> str:
    """Return a submodule's `../name` or `./name` as git takes it from the superproject's URL."""
    if not base or not url.startswith(("./", "../")):
        return url
    base, separator = base.rstrip("/"), "/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            separator = "/" if "/" in base else ":"
            base = base.rpartition(separator)[0]
    return f"{base}{separator}{url}"


def public_url(url: str) -> str:
    """Return `url` without its credentials and its query string, in which tokens travel.

    SSH keeps the user's name, which is no secret and without which the URL does not work.
    """
    scheme, is_url, _ = url.partition("://")
    if not is_url:
        return _QUERY.sub("", _SCP_PASSWORD.sub(r"\1@", url))
    if user := _USER.match(url, len(scheme) + 3):
        name = user[0][:-1].partition(":")[0] + "@" if "ssh" in scheme.lower() else ""
        url = url[: user.start()] + name + url[user.end() :]
    return _QUERY.sub("", url)


def public_text(text: str) -> str:
    """Return `text` with each URL in it as `public_url` gives it."""
    return re.sub(r"\S++", lambda word: public_url(word[0]) if ":" in word[0] else word[0], text)


def is_local(url: str) -> bool:
    """Whether `url` names a folder of this machine by its absolute path."""
    return url.lower().startswith(("/", "~", "file://"))


def repository_key(url: str) -> str:
    """Return what all spellings of one repository's URL share: its host and its path."""
    place = _PLACE.fullmatch(url := public_url(url).partition("#")[0])
    host, path = (place[1] or place[2] or "", place[3]) if place else ("", url)
    host = re.sub(r"^(?:www|ssh|altssh)\.", "", host.lower())
    path = re.sub("/+", "/", f"/{path}").rstrip("/").removesuffix(".git").rstrip("/")
    return host + (path.lower() if host else path)
