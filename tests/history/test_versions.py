import pytest

from commitlens.history.releases import same_version


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("1.2.0", "v1.2.0.Final", True),
        ("1.2", "REL_1_2_0", True),
        ("1.2.0b1", "v1.2.0-beta.1", True),
        ("7.2 RC1", "v7.2.0-rc1", True),
        ("1.2.0", "1.2.0-rc1", False),
        ("1.1.1", "1.1.1w", False),
        ("Spring", "spring", True),
    ],
)
def test_spellings_of_a_version(one, other, same):
    assert same_version(one, other) == same
