import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.errors import FnerError
from fner.uses.placements import TrackerSettings
from fner.uses.stories import Tracker


def track(*records, received=None, **settings):
    tracker = Tracker(TrackerSettings(**{"capacity": 50, **settings}))
    return [step.placement for step in tracker.track(records, received)]


def stories(placements):
    """Story ids as numbers, by first appearance."""
    numbers = {}
    return [numbers.setdefault(placement.story_id, len(numbers)) for placement in placements]


def test_articles_on_one_event_share_a_story_named_by_its_focus(record):
    placed = track(*(record(text, text) for text in ("merger", "flood", "merger again", "chess", "flood again")))
    assert stories(placed) == [0, 1, 0, 2, 1]
    assert [placement.new_story for placement in placed] == [True, True, False, True, False]
    assert (placed[4].story_label, placed[4].story_entities) == ("Tarsund", ("organization:tarsund",))
    assert placed[4].story_size == 2
    assert not any(placement.duplicate_of for placement in placed)


@pytest.mark.parametrize(
    ("language", "bodies"),
    [
        (
            "es",
            [
                "Las inundaciones obligan a evacuar [*Tarsund] tras desbordarse el río por las lluvias torrenciales.",
                "[*Norvane] compra un fabricante de chips por cinco mil millones de euros.",
                "Más vecinos evacuados en [*Tarsund]: el río sigue desbordado y continúan las lluvias torrenciales.",
            ],
        ),
        (
            "zh",
            [
                "暴雨导致[*塔松县]河水决堤，救援人员乘船疏散数百名村民。",
                "[*诺凡公司]宣布以五十亿美元收购一家芯片制造商。",
                "[*塔松縣]暴雨不停，河水決堤後救援人員繼續疏散村民。",
            ],
        ),
    ],
)
def test_other_languages(record, language, bodies):
    assert stories(track(*(record(str(n), body, language=language) for n, body in enumerate(bodies)))) == [0, 1, 0]


def test_languages_share_no_story(record):
    assert stories(track(record("a", "merger"), record("b", "merger", language="es"))) == [0, 1]


def test_the_same_words_months_later_are_a_new_story(record):
    first = record("a", "flood", published="2026-01-05")
    assert stories(track(first, record("b", "flood again", published="2026-01-06T10:00:00Z"))) == [0, 0]
    assert stories(track(first, record("b", "flood again", published="2026-06-06"))) == [0, 1]
    assert stories(track(record("a", "flood"), record("b", "flood again"), received=[0, 150 * 86400])) == [0, 1]


def test_wire_copies_point_to_the_first_whatever_their_titles(record, texts):
    edited = record("c", "LONDON (Wire) - " + texts["merger"] + " Editing by the desk.", title="Chip deal")
    placed = track(record("a", "merger"), record("b", "merger", title="Norvane swoops"), edited)
    assert [placement.duplicate_of for placement in placed] == [None, "a", "a"]
    assert stories(placed) == [0, 0, 0]


def test_the_same_notice_a_year_later_is_no_copy(record):
    _, later = track(record("a", "merger", published="2025-03-01"), record("b", "merger", published="2026-03-01"))
    assert (later.duplicate_of, later.new_story) == (None, True)


def test_short_stock_bodies_are_not_copies(record):
    assert track(record("a", "Read more online."), record("b", "Read more online."))[1].duplicate_of is None


def test_a_correction_replaces_its_article_and_is_no_copy_of_it_or_of_its_copies(record, texts):
    corrected = record("a", texts["merger"].replace("five", "six"), version="2")
    first, _, last = track(record("a", "merger", version="1"), record("b", "merger"), corrected)
    assert (last.story_id, last.new_story, last.story_size, last.duplicate_of) == (first.story_id, False, 2, None)


def test_a_rewritten_article_moves(record):
    placed = track(record("a", "merger"), record("b", "flood"), record("a", "flood again"), record("c", "merger again"))
    assert stories(placed) == [0, 1, 1, 2]
    assert placed[2].previous_story_id == placed[0].story_id


def test_a_retraction_leaves_its_story_and_label(record, texts):
    renamed = record("b", texts["flood"].replace("*Tarsund", "*Ostvik"))
    retraction = record("a", "", status="retracted", language=None)
    first, both, gone, copy = track(record("a", "flood"), renamed, retraction, record("c", "flood"))
    assert "Tarsund" in both.story_label
    assert (gone.status, gone.story_id, gone.story_size, gone.story_label) == ("retracted", first.story_id, 1, "Ostvik")
    assert copy.duplicate_of != "a"
    assert track(retraction)[0].story_id is None


def test_a_late_old_version_changes_nothing(record):
    tracker = Tracker(TrackerSettings(capacity=9))
    _, late = tracker.track([record("a", "", status="retracted", version="10"), record("a", "flood", version="9")])
    assert (late.placement.superseded, late.memo, tracker.live_stories) == (True, None, 0)


def test_only_the_newest_articles_are_remembered(record):
    tracker = Tracker(TrackerSettings(capacity=3))
    others = [record(str(n), f"Story{n} item{n} thing{n}".replace("Story", f"{n}x")) for n in range(3)]
    steps = tracker.track([record("a", "flood"), *others, record("b", "flood")])
    assert steps[-1].placement.new_story
    assert tracker.live_stories <= 3


def test_an_article_with_no_focus_is_labelled_by_its_title_and_one_with_no_text_is_placed(record):
    titled, empty = track(record("a", "It rained.", title="Wet week"), record("b", ""))
    assert (titled.story_label, empty.new_story) == ("Wet week", True)


EVENTS = st.tuples(
    st.sampled_from("abcdefg"),
    st.sampled_from(["merger", "merger again", "flood", "flood again", "chess", ""]),
    st.sampled_from([None, "1", "2"]),
    st.sampled_from([None, "2026-01-01", "2026-01-20"]),
)


@given(st.lists(EVENTS, max_size=25), st.integers(0, 25), st.integers(1, 8))
def test_a_tracker_restored_from_the_newest_memos_decides_as_the_original(record, events, cut, capacity):
    records = [
        record(name, text, version=version, published=day, status="active" if text else "retracted")
        for name, text, version, day in events
    ]
    settings = TrackerSettings(capacity=capacity)
    unbroken = Tracker(settings).track(records)
    restored = Tracker(settings)
    for memo in [step.memo for step in unbroken[:cut] if step.memo][-capacity:]:
        restored.restore(memo)
    assert [step for one in records[cut:] for step in restored.track([one])] == unbroken[cut:]


def test_a_damaged_or_newer_memo_is_refused(record):
    tracker = Tracker(TrackerSettings(capacity=2))
    memo = tracker.track([record("a", "flood")])[0].memo
    with pytest.raises(FnerError, match="Cannot read"):
        tracker.restore(memo[:-5])
    with pytest.raises(FnerError, match="version 99"):
        tracker.restore(msgspec.msgpack.encode([99, *msgspec.msgpack.decode(memo)[1:]]))


@pytest.mark.parametrize("wrong", [{"capacity": 0}, {"threshold": 1.5}, {"half_life_days": float("nan")}])
def test_settings_are_checked(wrong):
    with pytest.raises(FnerError, match=next(iter(wrong))):
        TrackerSettings(**wrong)
