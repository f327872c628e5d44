import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.errors import CorpusError
from fner.training.readers import read_corpus

BODY = "Ada Stone's firm, Norvane, left Oslo."
FOUND = [("Ada Stone", "PERSON"), ("Norvane", "ORGANIZATION"), ("Oslo", "LOCATION")]
WORDS = ["Ada", "Stone", "'s", "firm", ",", "Norvane", ",", "left", "Oslo", "."]
IOB2 = ["B-PER", "I-PER", "O", "O", "O", "B-ORG", "O", "O", "B-LOC", "O"]
MENTIONS = [["body", BODY.index(name), BODY.index(name) + len(name), label] for name, label in FOUND]


def columns(form, tags=IOB2):
    return "".join(form.format(n=n, word=word, tag=tag) for n, (word, tag) in enumerate(zip(WORDS, tags, strict=True)))


FORMATS = {
    "json": json.dumps({"body": BODY, "mentions": MENTIONS}) + "\n",
    "two columns": columns("{word} {tag}\n"),
    "conll-2003": "-DOCSTART- -X- -X- O\n\n" + columns("{word} NN B-NP {tag}\n", [t.replace("B-", "I-") for t in IOB2]),
    "numbered": "# newdoc id = a\n# text = O well\n" + columns("{n}\t{word}\t{tag}\t-\n"),
    "bioes": columns("{word}\t{tag}\n", ["B-PERSON", "E-PERSON", "O", "O", "O", "S-ORG", "O", "O", "S-GPE", "O"]),
    "muc": """<DOC>\n<DOCNO> 7 </DOCNO><DD><TIMEX TYPE="DATE">1/2/94</TIMEX></DD>\n<TXT>\n<p><s>"""
    """<ENAMEX TYPE="PERSON">Ada Stone</ENAMEX>'s firm, <ENAMEX\nTYPE="ORGANIZATION">Norvane</ENAMEX>, left """
    """<ENAMEX TYPE=LOCATION>Oslo</ENAMEX>.</s></p>\n</TXT>\n</DOC>\n""",
    "ie-er": """<b_enamex type="PERSON">Ada Stone<e_enamex>'s firm, <b_enamex type="ORGANIZATION">Norvane<e_enamex>, """
    """left <b_enamex type="LOCATION">Oslo<e_enamex>.""",
}
SAVED = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "padded": lambda text: ("\n" + text.replace("\n", " \n") + "\n\n").encode(),
    "no last line feed": lambda text: text.rstrip().encode(),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"

    def write_and_read(contents):
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return read_corpus(path)

    return write_and_read


def found(article):
    return [(getattr(article, field)[start:end], label) for field, start, end, label in article.mentions]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_however_saved_gives_the_same_article(read, form, saved):
    (article,) = read(SAVED[saved](FORMATS[form]))
    assert (article.body, found(article)) == (BODY, FOUND)
    assert article.types == ("PERSON", "ORGANIZATION", "LOCATION")


def test_chinese_columns_join_without_spaces_and_neighbours_stay_apart(read):
    (article,) = read("广 B-LOC\n东 I-LOC\n深 B-LOC\n圳 I-LOC\n。 O\n\n# O\n3 B-CARDINAL\n")
    assert article.body == "广东深圳。\n\n# 3"
    assert found(article) == [("广东", "LOCATION"), ("深圳", "LOCATION")]


def test_documents_are_kept_apart(read):
    assert len(read(FORMATS["conll-2003"] * 3)) == len(read(FORMATS["muc"] * 3)) == 3


def test_sgml_headlines_entities_and_optional_labels(read):
    (article,) = read(
        '<DOC><DOCNO>a1</DOCNO><HL> <ENAMEX TYPE="ORGANIZATION">AT&amp;T </ENAMEX>gains</HL>'
        '<TEXT>Up <NUMEX TYPE="PERCENT">3%</NUMEX> < 4 <TIMEX TYPE="DATE" STATUS="OPT">today</TIMEX></TEXT></DOC>'
    )
    assert (article.id, article.title, article.body) == ("a1", "AT&T gains", "Up 3% < 4 today")
    assert found(article) == [("AT&T", "ORGANIZATION"), ("3%", "PERCENT")]
    assert article.unknown == (("body", 10, 15),)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ('{"body": "a"}\n\n{"body": ', "line 3: .*truncated"),
        ('{"body": "a", "mentions": [["body", 0, 5, "PERSON"]]}', "line 1: 0 to 5 .* 1 characters"),
        ('{"body": "a", "mentions": [["body", 0, 1, "ANIMAL"]]}', "line 1: .*ANIMAL"),
        ('{"body": "a", "types": ["DATE"], "mentions": [["body", 0, 1, "PERSON"]]}', "line 1: .*leaves PERSON out"),
        ('{"text": "a"}', "line 1: has no `title` or `body`"),
        ("a O\nb\n", "line 2: has 1 columns"),
        ("a O\nb PER\n", "line 2: 'PER' is not a tag"),
        ("a B-PER\nb B-GENE\n", "line 2: 'GENE' is not a known class"),
        ("hello\n", "line 1: this is not JSON Lines"),
        ('<DOC>\n<ENAMEX TYPE="PERSON">a\n</DOC>', "line 2: this ENAMEX is never closed"),
        ("<DOC>\n\na</TIMEX>", "line 3: this closes TIMEX"),
        ("<ENAMEX>a</ENAMEX>", "line 1: .* no TYPE"),
        ("a O\nEspaña B-LOC".encode("latin-1"), "line 2: is not UTF-8"),
        (gzip.compress(b"a O\n" * 99)[:-9], "cannot read"),
        ("\n", "no articles"),
    ],
)
def test_a_fault_gives_its_file_line_and_cause(read, contents, message):
    with pytest.raises(CorpusError, match=rf"corpus\.txt.*{message}"):
        read(contents)


@given(st.sampled_from(list(FORMATS.values())), st.integers(0, 200), st.integers(0, 9), st.text(max_size=3))
def test_a_damaged_file_is_refused_or_has_sound_offsets(read, text, position, cut, inserted):
    try:
        articles = read(text[:position] + inserted + text[position + cut :])
    except CorpusError:
        return
    for article in articles:
        assert all(0 <= start < end <= len(getattr(article, field)) for field, start, end, _ in article.mentions)
