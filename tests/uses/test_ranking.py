import pytest

from fner.errors import FnerError
from fner.uses.ranking import search


@pytest.fixture
def records(record):
    return [
        record("once", "[*Halden] beat [Norvane]."),
        record("often", "[Norvane], [Norvane] and [Norvane] trail [*Halden]."),
        record("about", "[*Norvane Corp|Norvane] grew, and [NRV|Norvane] rose."),
        record("other", "[*Norvane Bank] closed."),
    ]


@pytest.mark.parametrize("name", ["Norvane", "NORVANE Corp.", "nórvane", "NRV", "organization:norvane"])
def test_focused_first_and_then_frequency_under_any_variant(records, name):
    found = [(hit.id, hit.focused, hit.frequency) for hit in search(name, records)]
    assert found == [("about", True, 2), ("often", False, 3), ("once", False, 1)]


def test_only_current_versions_are_found(record, records):
    later = [record("about", "", status="retracted"), record("often", "[Halden]", version="2")]
    stale = record("often", "[Norvane]", version="1")
    assert [hit.id for hit in search("Norvane", [*records, *later, stale])] == ["once"]


def test_either_chinese_script_finds_both(record):
    both = [record("a", "[*華為]", language="zh"), record("b", "[华为]", language="zh")]
    assert [hit.id for hit in search("华为", both)] == ["a", "b"]


def test_an_unknown_name_finds_nothing_and_an_empty_one_is_refused(records):
    assert search("Zorn", records) == search("!", records) == []
    with pytest.raises(FnerError, match="empty"):
        search(" ", records)
