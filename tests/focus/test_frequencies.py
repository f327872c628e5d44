"""What only the embedded table does. Its contract with Redis's is tested beside the worker."""

from types import SimpleNamespace

from fner.focus.frequencies import Counts, Document, EmbeddedTable

MODEL = SimpleNamespace(corpus_size=100, frequencies={"a": 10})


def test_the_baseline_is_unchanged_unless_the_table_learns():
    documents = [Document("1", "en", ["a", "b"]), Document("2", "en", ["b"], uncounted=["a"])]
    assert EmbeddedTable(lambda _: MODEL).observe(documents) == [Counts(100, [10, 0]), Counts(100, [0, 10])]
    assert EmbeddedTable(lambda _: MODEL, learn=True).observe(documents) == [Counts(101, [11, 1]), Counts(102, [2, 11])]


def test_the_oldest_articles_are_forgotten():
    counts = EmbeddedTable(learn=True, capacity=2).observe(
        [Document(str(n), "en", ["a", f"k{n}"], ["k0"]) for n in range(3)]
    )
    assert counts[-1] == Counts(2, [2, 1, 0])
