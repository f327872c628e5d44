from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.errors import ArticleError
from fner.feeds.dates import read_date


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("2026-03-02", "2026-03-02"),
        ("20260302", "2026-03-02"),
        ("2026/3/2", "2026-03-02"),
        ("March 2nd, 2026", "2026-03-02"),
        ("2 Mar 2026", "2026-03-02"),
        ("02.03.2026", "2026-03-02"),
        ("13/03/2026", "2026-03-13"),
        ("03/13/2026", "2026-03-13"),
        ("03/03/2026", "2026-03-03"),
        ("lunes, 2 de marzo de 2026", "2026-03-02"),
        ("2 de marzo de 2026 a las 09:30", "2026-03-02T09:30:00"),
        ("2026年3月2日", "2026-03-02"),
        ("2026年03月02日09:30", "2026-03-02T09:30:00"),
        ("２０２６-０３-０２", "2026-03-02"),
        ("2026-03-02 09:00:00", "2026-03-02T09:00:00"),
        ("2026-03-02T00:00:00+0000", "2026-03-02T00:00:00Z"),
        ("2026-03-02T09:00:00.250+05:30", "2026-03-02T09:00:00.250000+05:30"),
        ("2026-03-02T09:00:00+01:00[Europe/Oslo]", "2026-03-02T09:00:00+01:00"),
        ("2026-03-02 09:00:00 UTC", "2026-03-02T09:00:00Z"),
        ("20260302T090000Z", "2026-03-02T09:00:00Z"),
        ("20260302090000", "2026-03-02T09:00:00"),
        ("202603020900", "2026-03-02T09:00:00"),
        ("Mon, 02 Mar 2026 09:00:00 EST", "2026-03-02T09:00:00-05:00"),
        ("March 2, 2026 9:00 PM", "2026-03-02T21:00:00"),
        ("Mon Mar 02 2026 09:00:00 GMT+0800 (China Standard Time)", "2026-03-02T09:00:00+08:00"),
        ("1772442000", "2026-03-02T09:00:00Z"),
        ("1772442000.5", "2026-03-02T09:00:00.500000Z"),
        ("1772442000500", "2026-03-02T09:00:00.500000Z"),
        ("1772442000000000000", "2026-03-02T09:00:00Z"),
        ("946684800000", "2000-01-01T00:00:00Z"),
        ("N/A", None),
    ],
)
def test_usual_spellings(text, iso):
    assert read_date("published", text) == iso


def test_an_ambiguous_date_needs_the_order():
    assert [read_date("published", "01/02/2026", order) for order in ("dmy", "mdy")] == ["2026-02-01", "2026-01-02"]
    with pytest.raises(ArticleError, match="published '01/02/2026' could have the day or the month first"):
        read_date("published", "01/02/2026")


@pytest.mark.parametrize(
    "text", ["2 hours ago", "March 2", "09:30", "2026-03", "46083", "2026-02-30", "2026-03-02 09:00 IST", "9" * 200]
)
def test_nothing_is_filled_in_or_guessed(text):
    with pytest.raises(ArticleError) as raised:
        read_date("published", text)
    assert raised.value.reason == "invalid_date"


@given(st.integers(10**9, 4 * 10**9), st.integers(-48, 56))
def test_an_instant_survives_each_spelling(seconds, quarters):
    moment = datetime.fromtimestamp(seconds, UTC).astimezone(timezone(timedelta(minutes=15 * quarters)))
    for text in (moment.isoformat(), format_datetime(moment), str(seconds), f"{seconds}000"):
        iso = read_date("published", text)
        assert datetime.fromisoformat(iso) == moment
        assert read_date("published", iso) == iso


@given(
    st.lists(st.sampled_from([*"0123456789-/.:+ ,TZ年月²", "2026", "03", "Mar", "pm", "GMT", "e9", "inf"])).map("".join)
)
def test_any_text_gives_a_date_or_a_refusal(text):
    try:
        iso = read_date("published", text)
    except ArticleError:
        return
    assert iso is None or read_date("published", iso) == iso
