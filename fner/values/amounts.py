"""Money and percentages."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from fner.values.grammar import Slots
from fner.values.numbers import decimal_text
from fner.values.table import SharedName


class Money(NamedTuple):
    amount: str
    currency: str  # an ISO 4217 code, or a key of the table's `shared_names`


def money(slots: Slots, shared_names: Mapping[str, SharedName]) -> Money | None:
    """A phrase may name its currency twice, as "US$5 million dollars" and "新台币5元" do. The narrower name counts."""
    if "amount" not in slots.numbers:
        return None
    amount = _signed(slots)
    own, shared = slots.words.get("currency"), slots.words.get("shared_name")
    if cents := slots.words.get("cents"):
        if own is None and shared is None:
            own, shared = (None, cents) if cents in shared_names else (cents, None)
        amount /= 100
    currency = own or shared
    return Money(decimal_text(amount), currency) if currency else None


def percent(slots: Slots) -> dict[str, str] | None:
    if "tenths" in slots.numbers:  # 三成五 is 35%
        share = 10 * slots.numbers["tenths"] + slots.numbers.get("hundredths", 0)
        return {"percent": decimal_text(share)}
    if "amount" not in slots.numbers or "percent" not in slots.words:
        return None
    value = {"percent": decimal_text(_signed(slots))}
    return value | {"unit": "point"} if slots.words["percent"] == "point" else value


def _signed(slots: Slots) -> Decimal:
    return slots.numbers["amount"] * (slots.whole("sign") or 1)
