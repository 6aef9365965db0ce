from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from icefire.dates import find_date, orders_shown, read_date


@pytest.mark.parametrize(
    ("language", "text", "iso"),
    [
        ("is", "21.2.2007 kl. 05:08", "2007-02-21T05:08"),
        ("is", "3. maí 2020 kl. 14:02", "2020-05-03T14:02"),
        ("hr", "5. listopada 2020. u 14:05", "2020-10-05T14:05"),
        ("pl", "5 listopada 2020", "2020-11-05"),
        ("hr", "05. 03. 2020.", "2020-03-05"),
        ("sq", "5 shkurt 2020 në 14:05", "2020-02-05T14:05"),
        ("da", "5. marts 2020 kl. 14.05", "2020-03-05T14:05"),
        ("fr", "le 1er août 2019 à 9h05", "2019-08-01T09:05"),
        ("es", "7 de enero de 2021", "2021-01-07"),
        ("is", "March 5th, 2020 at 12:05 am", "2020-03-05T00:05"),
        ("xx", "Tue Jun 16, 2020 2:05:09 PM", "2020-06-16T14:05:09"),
        ("en", "9:30 pm on 5 Mar 2020", "2020-03-05T21:30"),
        ("en", "5-Mar-20", "2020-03-05"),
        ("en", "March 2020", "2020-03"),
        ("en", "3/25/20", "2020-03-25"),
        ("en", "3/4/2020", "2020"),
        ("en", "2020/3/4", "2020-03-04"),
        ("en", "2020-03-04", "2020-03-04"),
        ("en", "2020-03", "2020-03"),
        ("en", "2020-03-04 05:06", "2020-03-04T05:06"),
        ("en", "2020-03-04T05:06:07.891Z", "2020-03-04T05:06:07+00:00"),
        ("en", "2020-03-04T05:06:07+0100", "2020-03-04T05:06:07+01:00"),
        ("en", "1134365188", "2005-12-12T05:26:28+00:00"),
        ("en", "2020-02-30", None),
        ("is", "31.2.2020", None),
        ("en", "2 days ago", None),
        ("en", "5 March", None),
        ("en", "", None),
    ],
)
def test_a_date_keeps_its_precision(language, text, iso):
    assert read_date(text, language) == iso


def test_a_given_order_settles_only_what_is_open():
    assert read_date("3/4/2020", "is", "month-first") == "2020-03-04"
    assert read_date("3/4/2020", "en", "day-first") == "2020-04-03"
    assert read_date("25/4/2020", "en", "month-first") == "2020-04-25"


def test_the_place_of_a_date_parts_it_from_the_name():
    line = "Jón Jónsson, 21.2.2007 kl. 05:08"
    assert line[: find_date(line, "is").start] == "Jón Jónsson, "
    assert find_date(line, "is").end == len(line)


@pytest.mark.parametrize(
    ("column", "orders"),
    [
        (["3/4/2020", "25/4/2020"], {"day-first"}),
        (["3/4/2020", "4/25/2020"], {"month-first"}),
        (["3.4.2020"], {"day-first"}),
        (["3/4/2020"], {"day-first", "month-first"}),
        (["25/4/2020", "4/25/2020"], {"day-first", "month-first"}),
        (["4/4/2020", "2020-03-04", ""], set()),
    ],
)
def test_a_column_shows_its_order(column, orders):
    assert orders_shown(column) == orders


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%d.%m.%Y kl. %H:%M", "%B %d, %Y at %I:%M %p", "%H:%M, %d %b %Y", "%F %R"]),
)
def test_a_written_date_is_read_back(moment, form):
    assert read_date(moment.strftime(form)) == moment.isoformat(timespec="minutes")
