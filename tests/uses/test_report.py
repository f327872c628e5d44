"""The report, as Chromium shows it."""

import json
import os
import shutil
import socket
import subprocess
from itertools import count

import pytest

from fner.uses.report import report

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"


class Browser:
    """Speaks the DevTools protocol, which Chromium reads on descriptor 3 and answers on descriptor 4."""

    def __init__(self, channel, folder):
        self._channel, self._folder = channel, folder
        self._numbers, self._unread, self._session = count(1), b"", {}
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        self._call("Page.enable")

    def _messages(self):
        while True:
            while b"\0" not in self._unread:
                received = self._channel.recv(1 << 16)
                assert received, "Chromium has exited"
                self._unread += received
            message, _, self._unread = self._unread.partition(b"\0")
            yield json.loads(message)

    def _call(self, method, **parameters):
        number = next(self._numbers)
        request = {"id": number, "method": method, "params": parameters, **self._session}
        self._channel.sendall(json.dumps(request).encode() + b"\0")
        return next(message for message in self._messages() if message.get("id") == number)["result"]

    def open(self, page):
        path = self._folder / f"{next(self._numbers)}.html"
        path.write_text(page, "utf-8")
        self._call("Page.navigate", url=path.as_uri())
        while self.run("location.href + document.readyState") != f"{path.as_uri()}complete":
            pass

    def run(self, script):
        answer = self._call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map((node) => node.textContent)")

    def click(self, selector):
        self.run(f"document.querySelector({selector!r}).click(); new Promise((done) => setTimeout(done, 50))")

    def type(self, text):
        self.run("document.getElementById('filter').select()")
        self._call("Input.insertText", text=text)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    folder = tmp_path_factory.mktemp("browser")
    flags = [*FLAGS.split(), "--disable-component-update", "--remote-debugging-pipe", f"--user-data-dir={folder}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    ours, theirs = socket.socketpair()
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null', "sh", chromium, *flags]
    with ours, subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        theirs.close()
        ours.settimeout(60)
        try:
            yield Browser(ours, folder)
        finally:
            process.terminate()


def test_stories_hold_their_current_articles_with_entities_above_the_text(browser, record):
    records = [record(text, text, title=text) for text in ("chess", "flood", "merger", "flood again")]
    browser.open(report([*records, record("merger", "", status="retracted")]))
    assert browser.texts("h2") == ["Tarsund2 articles", "Ada Stone1 article"]
    assert browser.texts("summary") == ["flood", "flood again", "chess"]
    browser.click("section:last-child summary")
    assert browser.texts("section:last-child article > *")[:2] == ["Ada Stone0.90", "chess"]
    assert browser.texts("mark") == ["Tarsund", "Ada Stone"]
    assert "90%" in browser.run("getComputedStyle(document.querySelector('.bar')).backgroundImage")


def test_the_filter_finds_variants_and_by_default_only_the_focus(browser, record):
    browser.open(report([record("a", "merger"), record("b", "[*Éire|Ireland] votes today."), record("c", "chess")]))
    browser.type("eire")
    assert browser.texts("#count") == ["1 story, 1 article"]
    browser.click(".entities button")
    assert browser.texts("h2 > :first-child") == ["Ireland"]
    browser.click("#focused")
    assert browser.texts("#count") == ["2 stories, 2 articles"]


def test_offsets_hold_in_chinese_and_after_emoji(browser, record):
    browser.open(report([record("a", "🚀𠮷野家与[*華為]合作，[诺凡]未回应。", language="zh")]))
    assert (browser.texts("mark"), browser.texts(".named")) == (["華為"], ["诺凡"])
    assert browser.texts(".text:lang(zh)") == ["🚀𠮷野家与華為合作，诺凡未回应。"]


def test_an_articles_text_stays_text(browser, record):
    markup = '</script><!--<img src=x onerror="window.ran=1"><script>window.ran=1</script>{data}&amp;'
    fields = {"title": markup, "source": markup, "url": "javascript:window.ran=1"}
    browser.open(report([record(markup, f"[*{markup}] {markup}", **fields)]))
    assert browser.texts("h3") == browser.texts("mark") == [markup]
    assert browser.run("[window.ran ?? 0, document.querySelectorAll('img, a').length]") == [0, 0]


def test_a_thousand_articles_are_drawn_as_they_are_asked_for(browser, record):
    browser.open(report(record(str(n), f"[*{n}x] {n}y {n}z") for n in range(1000)))
    assert (browser.texts("#count"), len(browser.texts("section"))) == (["1,000 stories, 1,000 articles"], 50)
    browser.click("#more")
    assert len(browser.texts("section")) == 100
    browser.type("999x")
    assert browser.texts("mark") == ["999x"]


def test_no_articles(browser):
    browser.open(report([]))
    assert browser.texts("#count") == ["0 stories, 0 articles"]
