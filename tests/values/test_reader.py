import re
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.languages import LANGUAGES
from fner.records import VALUE_TYPES, Article
from fner.values import read_value, read_values

WEDNESDAY = "2026-03-11T23:30:00-05:00"


def in_context(kind, marked, language="en"):
    """The values of the phrases in square brackets."""
    body = re.sub(r"[][]", "", marked)
    brackets = enumerate(re.finditer(r"\[.*?]", marked))
    places = [(kind, "body", found.start() - 2 * n, found.end() - 2 * n - 2) for n, found in brackets]
    values = read_values(Article(body=body, language=language, published=WEDNESDAY), places)
    return [value.value and " ".join(value.value.values()) for value in values]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Sept. 3, 2019", "2019-09-03"),
        ("en", "3rd of August, 2019", "2019-08-03"),
        ("en", "MAY 2019", "2019-05"),
        ("en", "June 5-7, 2019", "2019-06-05/2019-06-07"),
        ("en", "2008-09", "2008/2009"),
        ("en", "late 1990s", "1990/1999"),
        ("en", "’80s", "1980/1989"),
        ("en", "first quarter of 2024", "2024-01/2024-03"),
        ("en", "3/25/2019", "2019-03-25"),
        ("en", "yesterday", "2026-03-10"),
        ("en", "last week", "2026-W10"),
        ("en", "last Wednesday", "2026-03-04"),
        ("en", "two years ago", "2024"),
        ("en", "March of last year", "2025-03"),
        ("en", "Wednesday", "2026-03-11"),
        ("en", "Saturday, January 5", None),
        ("en", "3/4/2019", None),
        ("en", "February 30, 2019", None),
        ("en", "a few weeks ago", None),
        ("en", "fiscal year 2020", None),
        ("en", "last summer", None),
        ("en", "'20s", None),
        ("es", "3 de mayo del 2019", "2019-05-03"),
        ("es", "3/4/2019", "2019-04-03"),
        ("es", "pasado mes de septiembre", "2025-09"),
        ("es", "próximo uno de enero", "2027-01-01"),
        ("es", "pasado mañana", "2026-03-13"),
        ("es", "hace dos meses", "2026-01"),
        ("es", "años cincuenta", "1950/1959"),
        ("es", "siglo XX", "1900/1999"),
        ("zh", "二〇一九年十一月五日", "2019-11-05"),
        ("zh", "２０１９年３月中旬", "2019-03"),
        ("zh", "民國108年", "2019"),
        ("zh", "上週五", "2026-03-06"),
        ("zh", "去年年底", "2025"),
        ("zh", "今年前三季度", "2026-01/2026-09"),
        ("zh", "上世纪80年代末", "1980/1989"),
        ("zh", "100年前", "1926"),
        ("zh", "10日", "2026-03-10"),
        ("zh", "当天", None),
    ],
)
def test_dates(language, text, expected):
    assert read_value("DATE", text, language, WEDNESDAY) == (expected and {"date": expected})


@pytest.mark.parametrize("published", [None, "2026", "2026-03"])
def test_relative_dates_need_the_day_of_publication(published):
    assert [read_value("DATE", text, "en", published) for text in ("today", "May 5", "Monday")] == [None] * 3
    assert read_value("DATE", "May 5, 2020", "en", published) == {"date": "2020-05-05"}


@pytest.mark.parametrize(
    ("language", "marked", "expected"),
    [
        ("en", "She resigned on [Friday].", ["2026-03-06"]),
        ("en", "She said she will resign on [Friday].", ["2026-03-13"]),
        ("en", "It is due to be presented on [Friday].", ["2026-03-13"]),
        ("en", "It will rain. On [Saturday] the river rose.", ["2026-03-07"]),
        ("en", "She resigned on [Thursday].", [None]),
        ("en", "It will open in [September] or [October].", ["2026-09", "2026-10"]),
        ("en", "He was born in [1950]. In [June] they moved.", ["1950", None]),
        ("en", "He left on [May 3, 1990] and wrote the [next day].", ["1990-05-03", "1990-05-04"]),
        ("es", "Ocurrió entre [abril] y [mayo de 1940].", ["1940-04", "1940-05"]),
        ("es", "Viajará el [domingo]. Llegó el [lunes].", ["2026-03-15", "2026-03-09"]),
        ("zh", "他将于[22日]发表讲话。她[星期六]表示同意。", ["2026-03-22", "2026-03-07"]),
        ("zh", "[去年4月11日]和[25日]", ["2025-04-11", "2025-04-25"]),
    ],
)
def test_dates_in_context(language, marked, expected):
    assert in_context("DATE", marked, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "3 p.m.", {"time": "15:00"}),
        ("en", "12:05 AM ET", {"time": "00:05", "zone": "America/New_York"}),
        ("en", "0930 GMT", {"time": "09:30", "zone": "UTC"}),
        ("en", "9:15 am IST", {"time": "09:15"}),
        ("en", "noon", {"time": "12:00"}),
        ("en", "3:30", None),
        ("en", "25:30", None),
        ("en", "this morning", None),
        ("es", "9.30 horas", {"time": "09:30"}),
        ("es", "cinco y media de la tarde", {"time": "17:30"}),
        ("es", "12 de la noche", {"time": "00:00"}),
        ("zh", "下午3時20分", {"time": "15:20"}),
        ("zh", "北京时间凌晨两点半", {"time": "02:30", "zone": "Asia/Shanghai"}),
        ("zh", "24时", {"time": "24:00"}),
    ],
)
def test_times(language, text, expected):
    assert read_value("TIME", text, language) == expected


@pytest.mark.parametrize(
    ("language", "marked", "expected"),
    [
        ("en", "[$2.5bn]", "2500000000 USD"),
        ("en", "[£ 1.2 million pounds]", "1200000 GBP"),
        ("en", "[half a trillion dollars]", "500000000000 USD"),
        ("en", "[two hundred and fifty thousand euros]", "250000 EUR"),
        ("en", "[40 cents]", "0.4 USD"),
        ("en", "[A$1,200.50]", "1200.5 AUD"),
        ("en", "India will pay [Rs 1,20,000]", "120000 INR"),
        ("en", "Canada's banks, Canadians say, charge [$5]", None),
        ("en", "[500 pesos]", None),
        ("en", "[millions of dollars]", None),
        ("en", "[$5-10 million]", None),
        ("es", "[1.200 millones de euros]", "1200000000 EUR"),
        ("es", "[1.234,5 €]", "1234.5 EUR"),
        ("es", "[3 mil millones de dólares]", "3000000000 USD"),
        ("es", "[2,5 billones de euros]", "2500000000000 EUR"),
        ("es", "[1,200 millones de dólares]", None),
        ("es", "En México cuesta [$50]", "50 MXN"),
        ("es", "[$50]", None),
        ("zh", "[3.5亿元]", "350000000 CNY"),
        ("zh", "台北市補助[1億2000萬元]", "120000000 TWD"),
        ("zh", "[新台幣3000元]", "3000 TWD"),
        ("zh", "[三万六美元]", "36000 USD"),
        ("zh", "[一千零五欧元]", "1005 EUR"),
        ("zh", "[1.95万亿元人民币]", "1950000000000 CNY"),
        ("zh", "[500元]", None),
        ("zh", "[300多亿美元]", None),
        ("zh", "[三四万美元]", None),
    ],
)
def test_money(language, marked, expected):
    assert in_context("MONEY", marked, language) == [expected]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "4.2 per cent", "4.2"),
        ("en", "forty-nine percent", "49"),
        ("en", "−0.50%", "-0.5"),
        ("en", "2 percentage points", "2 point"),
        ("en", "10-15%", None),
        ("es", "3,5 %", "3.5"),
        ("es", "cien por cien", "100"),
        ("zh", "百分之十二", "12"),
        ("zh", "三成五", "35"),
    ],
)
def test_percentages(language, text, expected):
    assert in_context("PERCENT", f"[{text}]", language) == [expected]


@given(st.dates(date(1000, 1, 1), date(2999, 12, 31)))
def test_any_full_date_is_read_back(day):
    written = {"en": f"{day:%B} {day.day}, {day.year}", "es": f"{day:%d/%m/%Y}", "zh": f"{day:%Y年%m月%d日}"}
    for language, text in written.items():
        assert read_value("DATE", text, language) == {"date": day.isoformat()}


@given(st.decimals(0, 10**12, places=2))
def test_any_amount_is_read_back(amount):
    english = f"{amount:,} euros"
    for language, text in {"en": english, "es": english.translate(str.maketrans(",.", ".,"))}.items():
        assert Decimal(read_value("MONEY", text, language)["amount"]) == amount


PIECES = "0 5 13 31 2019 9999 . , - / : % $ ٣ ² May ago years half last million de mil 年 月 日 万 十 前 世纪 点 pm"


@given(
    st.sampled_from(VALUE_TYPES),
    st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=6).map("".join) | st.text(),
    st.sampled_from(LANGUAGES),
    st.dates().map(str),
)
def test_any_text_gives_strings_or_nothing(kind, text, language, published):
    value = read_value(kind, text, language, published)
    assert value is None or all(isinstance(part, str) and part for part in value.values())


def test_no_break_spaces_hide_no_cue():
    assert in_context("DATE", "Talks are to resume on [Monday].".replace(" ", "\xa0")) == ["2026-03-16"]
    assert in_context("MONEY", "En Buenos Aires son [5 pesos].".replace(" ", "\xa0"), "es") == ["5 ARS"]
