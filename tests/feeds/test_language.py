import subprocess
import sys

import pytest

from fner.errors import ArticleError
from fner.feeds.language import settle_language

ENGLISH = "The government agreed on next year's budget after a long meeting with the unions. "
SPANISH = "El Gobierno aprobó ayer los presupuestos del próximo año tras una larga reunión con los sindicatos. "


@pytest.mark.parametrize(
    ("language", "tags"),
    [
        ("en", ["en", "EN", "en-GB", "en_US.UTF-8", "eng", "English", " en ", "ｅｎ"]),
        ("zh", ["zh", "zh-Hant", "zh-Hans-CN", "zh_TW", "zho", "cmn", "Traditional Chinese", "Chinese (Simplified)"]),
        ("es", ["es", "es-419", "spa", "Español"]),
    ],
)
def test_a_tag_is_believed(language, tags):
    assert {settle_language(tag, "Bonjour tout le monde", "") for tag in tags} == {language}


@pytest.mark.parametrize("tag", [None, "", "und", "unknown"])
@pytest.mark.parametrize(
    ("title", "body", "language"),
    [
        ("Harbour Bank names a new chief", "", "en"),
        ("HARBOUR BANK NAMES A NEW CHIEF", "", "en"),
        ("El puerto de Valencia cierra por el temporal", "", "es"),
        ("藍海芯科技與Norvane合作", "", "zh"),
        ("Port shut", f"{ENGLISH * 4}{'Порт закрыт из-за шторма. ' * 8}{ENGLISH * 4}", "en"),
        ("Black Friday", f"All rights reserved by the publisher.\n\n{SPANISH * 5}", "es"),
    ],
)
def test_with_no_tag_the_text_decides(tag, title, body, language):
    assert settle_language(tag, title, body) == language


@pytest.mark.parametrize(
    ("tag", "text", "cause"),
    [
        ("fr-CA", "Harbour Bank names a new chief", "'fr-CA'"),
        (None, "Le port de Marseille ferme à cause de la tempête", "'fr'"),
        (None, "Der Hafen bleibt wegen des Sturms geschlossen", "'de'"),
        (None, "O governo aprovou ontem o orçamento do próximo ano", "'pt'"),
        (None, "岸田首相が米国を訪問", "'ja'"),
        (None, "首相は来月、米国を訪問すると発表した", "'ja'"),
    ],
)
def test_a_language_with_no_model_is_refused_by_name(tag, text, cause):
    with pytest.raises(ArticleError, match=cause) as raised:
        settle_language(tag, text, "")
    assert raised.value.reason == "unsupported_language"


def test_a_language_is_detected_where_no_folder_is_writable():
    program = """
import tempfile
def nowhere(): raise FileNotFoundError("no usable temporary directory")
tempfile.gettempdir = nowhere
from fner.feeds.language import settle_language
print(settle_language(None, "", "El gobierno aprobó ayer la nueva ley de vivienda."))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "es\n"
