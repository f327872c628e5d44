"""Money and percentages."""

from msgspec import Struct

from fner.values.numbers import decimal_text
from fner.values.slots import Slots


class Money(Struct, frozen=True, gc=False):
    amount: str
    currency: str  # an ISO 4217 code, or a key of the table's `shared_names`


def money(slots: Slots) -> Money | None:
    """A phrase may name its currency twice, as "US$5 million dollars" and "新台币5元" do. The narrower name counts."""
    if slots.amount is None:
        return None
    amount, currency = slots.amount * slots.sign, slots.currency or slots.shared_name or slots.cents
    return Money(decimal_text(amount / 100 if slots.cents else amount), currency) if currency else None


def percent(slots: Slots) -> dict[str, str] | None:
    if slots.tenths is not None:  # 三成五 is 35%
        return {"percent": str(10 * slots.tenths + slots.hundredths)}
    if slots.amount is None or not slots.percent:
        return None
    value = {"percent": decimal_text(slots.amount * slots.sign)}
    return value | {"unit": "point"} if slots.percent == "point" else value
