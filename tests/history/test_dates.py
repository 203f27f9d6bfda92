from datetime import UTC, datetime

import pytest

from commitlens import InputError
from commitlens.history.filters import moment

NOW = datetime(2024, 3, 31, 10, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("yesterday", "2024-03-30 00:00:00", "2024-03-30 23:59:59"),
        (" Today", "2024-03-31 00:00:00", "2024-03-31 23:59:59"),
        ("2024-02", "2024-02-01 00:00:00", "2024-02-29 23:59:59"),
        ("7d", "2024-03-24 10:30:00", None),
        ("12h", "2024-03-30 22:30:00", None),
        ("2 weeks ago", "2024-03-17 10:30:00", None),
        ("2.weeks.ago", "2024-03-17 10:30:00", None),
        ("an hour ago", "2024-03-31 09:30:00", None),
        ("last week", "2024-03-24 10:30:00", None),
        ("1mo", "2024-02-29 10:30:00", None),
        ("14 months", "2023-01-31 10:30:00", None),
        ("1 year ago", "2023-03-31 10:30:00", None),
    ],
)
def test_dates_as_people_type_them(text, start, end):
    found = [f"{moment(text, end=side, now=NOW):%F %T}" for side in (False, True)]
    assert found == [start, end or start]


@pytest.mark.parametrize("text", ["3m", "7", "soon", "999999 years ago", "2024-02-30", "2024-13"])
@pytest.mark.parametrize("end", [False, True])
def test_what_is_no_date_is_refused(text, end):
    with pytest.raises(InputError, match="is not a date"):
        moment(text, end=end)
