"""Settings in a pyproject.toml, however the TOML spells them."""

import pytest

from commitlens import ConfigError
from commitlens.config import find_config


@pytest.mark.parametrize(
    "text",
    [
        b'[tool.commitlens.submodules]\nfail-on = ["rewind"]',
        b'[tool]\ncommitlens.submodules.fail-on = ["rewind"]',
        b'tool = {commitlens = {submodules = {fail-on = "rewind"}}}',
        b'\xef\xbb\xbf[ tool . "commitlens" . submodules ]\r\nfail_on = ["rewind"]\r\n',
    ],
)
def test_every_spelling_is_found(save, text):
    assert find_config([save(text, "pyproject.toml").parent]).fail_on == ["rewind"]


@pytest.mark.parametrize(
    "text", [b"# Mar\xe9es\n[tool.other]", b"[broken", b"# see tool.commitlens", b"tool = 1"]
)
def test_another_tools_file_does_not_hide_the_settings_above_it(save, text):
    above = save('[submodules]\nfail-on = "rewind"', ".commitlens.toml")
    folders = [save(text, "inner/pyproject.toml").parent, above.parent]
    assert find_config(folders).fail_on == ["rewind"]


def test_a_broken_file_that_may_hold_our_settings_is_an_error(save):
    with pytest.raises(ConfigError):
        find_config([save("[tool]\ncommitlens.mail = [", "pyproject.toml").parent])


def test_another_tools_table_does_not_hide_our_own_files_settings(save):
    own = save('[submodules]\nfail-on = "rewind"\n[tool.other]\nx = 1', ".commitlens.toml")
    assert find_config([own.parent]).fail_on == ["rewind"]


def test_a_web_url_that_is_no_address_is_an_error(save):
    with pytest.raises(ConfigError, match="web-url"):
        find_config([save('web-url = "lighthouse"', ".commitlens.toml").parent])


def test_an_unknown_home_is_a_plain_path(cli):
    result = cli("log", "--no-repo", "--mail", "~nobody-here/list.mbox")
    assert (result.code, "~nobody-here/list.mbox" in result.err) == (2, True)
