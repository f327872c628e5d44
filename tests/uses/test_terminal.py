import re

from fner.uses.terminal import render


def plain(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def test_the_focused_entities_come_first_and_stand_out_in_the_text(record):
    shown = render(record("a1", "Fans of [Halden] cheered [*Norvane].", title="Cheers"), width=60)
    heading, focused, others, *rest = filter(None, plain(shown).splitlines())
    assert heading.startswith("a1 · en")
    assert focused.split() == ["Norvane", "organization", "█████████░", "0.90"]
    assert (others, rest) == ("Also: Halden", ["Cheers", "Fans of Halden cheered Norvane."])
    assert "Fans of \x1b[36mHalden\x1b[0m cheered \x1b[1;4;36mNorvane\x1b[0m." in shown


def test_an_article_cannot_control_the_terminal(record):
    hostile = "\x1b]0;title\x07 \x9b2J \u202e [/bold] :smile:"
    shown = plain(render(record(hostile, "[*A\x1bc]", title=hostile, source=hostile), width=200))
    assert not re.search("[\x1b\x07\x9b\u202e]", shown)
    assert "[/bold] :smile:" in shown


def test_no_color(record, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert "36m" not in render(record("a", "[*Norvane]"))


def test_a_retraction(record):
    assert "Retracted" in render(record("a", "", status="retracted", language=None))
