import gzip
import json
import os
import threading
from pathlib import Path

import pytest

from fner.feeds import FeedOptions, Rejected, files, read_files, streams
from fner.records import Article, Origin

ITEMS = [
    {"id": "1", "title": "El niño de Cádiz", "body": "La compañía pagó 5 € en España, según dijo «María» ayer."},
    {"id": "2", "title": "Más barcos", "body": "Añadió que el próximo año habrá más.\n\nAsí terminó la reunión."},
]
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in ITEMS)
PRETTY = json.dumps(ITEMS, ensure_ascii=False, indent=2)
TABLE = "id;title;body\r\n" + "".join('{id};{title};"{body}"\r\n'.format(**item) for item in ITEMS)
ENTRIES = "".join(
    '<item><guid isPermaLink="false">{id}</guid><title>{title}</title><description>{body}</description></item>'.format(
        **item
    )
    for item in ITEMS
)
RSS = f'<?xml version="1.0" encoding="windows-1252"?><rss version="2.0"><channel>{ENTRIES}</channel></rss>'


@pytest.fixture
def read(tmp_path):
    def read(name, data, **arguments):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(read_files([tmp_path / name], **arguments))

    return read


def texts(results):
    return [
        result.reason if isinstance(result, Rejected) else {"id": result.id, "title": result.title, "body": result.body}
        for result in results
    ]


FORMS = {
    "plain.jsonl": LINES,
    "lines.json": LINES,
    "lines.txt": LINES,
    "no-suffix": LINES,
    "windows.JSONL": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "unended.jsonl": "\n\n" + LINES.rstrip(),
    "mac.jsonl": LINES.replace("\n", "\r"),
    "joined.jsonl": "".join(f"\ufeff{line}\n" for line in LINES.splitlines()),
    "powershell.jsonl": LINES.encode("utf-16"),
    "wide.jsonl": LINES.encode("utf-16-be"),
    "ansi.jsonl": LINES.encode("cp1252"),
    "zipped.jsonl.gz": gzip.compress(LINES.encode()),
    "members": b"".join(gzip.compress(line.encode()) for line in LINES.splitlines(keepends=True)),
    "array.json": PRETTY,
    "array.jsonl": PRETTY,
    "array-of-lines.json": "[\n" + ",\n".join(LINES.splitlines()) + "\n]",
    "compact.json": json.dumps(ITEMS),
    "envelope.json": '{"articles": [\n' + ",\n".join(LINES.splitlines()) + "\n]}",
    "jq.jsonl": "\n".join(json.dumps(item, indent=2) for item in ITEMS),
    "titled.csv": "sep=;\r\nExport of today;;\r\n\r\n" + TABLE + ";;\r\n",
    "excel.csv": TABLE.encode("utf-8-sig"),
    "feed.xml": RSS.encode("cp1252"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_articles(read, name):
    assert texts(read(name, FORMS[name])) == ITEMS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "蓝海芯科技今天宣布，将投资三亿元在上海设立新厂。"),
        ("cp950", "藍海芯科技今天宣布，將投資三億元在台中設立新廠。"),
    ],
)
def test_chinese_code_pages(read, encoding, text):
    assert read("news.txt", text.encode(encoding))[0].body == text


def test_curly_quotes_in_english_are_not_taken_for_chinese(read):
    text = "The firm’s ships were sold. " * 100 + "It’s over."
    assert read("news.txt", text.encode("cp1252"))[0].body == text


def test_a_stated_encoding_is_used(read):
    assert read("news.txt", "Привет.".encode("koi8-r"), encoding="koi8-r")[0].body == "Привет."


@pytest.mark.parametrize("name", ["news.jsonl", "news"])
def test_bad_lines_are_numbered_and_the_rest_go_on(read, name):
    results = read(
        name, b"Export of today\n" + LINES.encode() * 2 + b'\n{"title": "\xff"}\n{"title": "cut\n{"title": "x"}'
    )
    assert [(result.origin.line, result.reason) for result in results if isinstance(result, Rejected)] == [
        (1, "invalid_json"),
        (7, "invalid_encoding"),
        (8, "invalid_json"),
    ]
    assert [result.origin.line for result in results if isinstance(result, Article)] == [2, 3, 4, 5, 9]


def test_a_fault_in_a_document_gives_its_line_and_later_values_go_on(read):
    bad, good = read("news.json", '{\n "title": "a",\n "body" "b"\n}\n{\n "title": "c"\n}')
    assert "line 3, column 9" in bad.message
    assert (good.title, good.origin.line) == ("c", 5)


def test_lines_keep_their_numbers_across_chunks_and_past_one_that_is_too_long(read, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 64)
    monkeypatch.setattr(files, "MESSAGE_BYTES", 500)
    results = read("news.jsonl", LINES + json.dumps({"body": "x" * 2000}) + "\n" + LINES)
    assert texts(results) == [*ITEMS, "too_large", *ITEMS]
    assert [result.origin.line for result in results] == [1, 2, 3, 4, 5]


def test_a_cut_gzip_file_gives_what_it_has_and_says_so(read):
    *articles, reject = read("news.jsonl.gz", gzip.compress(LINES.encode() * 50)[:-12])
    assert len(articles) > 50
    assert reject.reason == "unreadable_file"


@pytest.mark.parametrize(
    ("text", "title", "body"),
    [
        ("Port shut\r\n\r\nIt rained.\r\n\r\nIt stopped.\r\n", "Port shut", "It rained.\n\nIt stopped."),
        ("It rained.\n\nIt stopped.", "", "It rained.\n\nIt stopped."),
        ("It rained on\nMonday.", "", "It rained on\nMonday."),
        ("[Updated] It rained.", "", "[Updated] It rained."),
    ],
)
def test_plain_text_is_one_article(read, text, title, body):
    assert texts(read("news.txt", text)) == [{"id": None, "title": title, "body": body}]


def test_a_page_is_one_article(read):
    page = '<!DOCTYPE html>\n<script type="application/ld+json">\n{"headline": "x"}\n</script><p>It rained.</p>'
    assert [result.body for result in read("saved", page)] == [page]


@pytest.mark.parametrize(
    ("name", "data", "reasons"),
    [
        ("empty.jsonl", "", []),
        ("blank.txt", " \n", []),
        ("report.pdf", "%PDF-1.7\n", ["unsupported_file"]),
        ("sheet.xlsx", b"PK\3\4\0\0\0\0", ["unsupported_file"]),
        ("other.xml", "<?xml version='1.0'?><newsItem/>", ["unsupported_file"]),
        ("odd.xml", "<rss><item><title>&#99999999999;</title></item></rss>", ["unreadable_file"]),
        ("words.json", "No results", ["invalid_json"]),
        ("sums.csv", "year,total\n2026,5\n", ["no_text"]),
        ("wide.csv", "title,body\na,b,c\n", ["invalid_row"]),
        ("open.csv", 'title,body\na,"b\nc,d\n', ["invalid_row"]),
    ],
)
def test_other_files_are_never_read_as_articles(read, name, data, reasons):
    assert texts(read(name, data)) == reasons


def test_a_folder_is_read_in_order_without_its_hidden_files_and_pictures(tmp_path):
    for name in ("b.txt", "a/c.txt", ".DS_Store", ".git/d.txt", "logo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert [article.body for article in read_files([tmp_path])] == ["a/c.txt", "b.txt"]
    assert files.find_files([tmp_path]).passed_over == [tmp_path / "logo.png"]


def test_a_missing_file_is_a_reject(tmp_path):
    path = tmp_path / "absent.jsonl"
    assert list(read_files([path])) == [
        Rejected("unreadable_file", "cannot be read: No such file or directory", Origin(file=str(path)))
    ]


def test_a_line_from_a_slow_pipe_is_given_before_the_pipe_closes():
    reading, writing = os.pipe()
    os.write(writing, LINES.encode())
    closer = threading.Timer(20, os.close, [writing])  # so that a fault fails the test and does not hang it
    closer.start()
    parts = files.read_parts(Path(f"/dev/fd/{reading}"), FeedOptions())
    first, pause = next(parts), next(parts)
    closer.cancel()
    assert (first.data, pause.data) == (LINES.encode(), b"")
    os.close(writing)
    assert list(parts) == []
    os.close(reading)
