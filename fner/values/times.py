"""Times of day."""

from fner.values.slots import Padded, Slots

# The hours of a 24-hour clock that each part of the day covers. None covers both readings of a 12-hour one.
_PERIODS = {
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(1, 13),
    "midday": range(10, 16),
    "night": (*range(18, 24), *range(6)),
}


def clock_time(slots: Slots) -> dict[str, str] | None:
    """None for a part of the day with no hour, and for an hour that could be either side of noon."""
    hour = _hour(slots)
    minute, second = slots.minute or slots.fraction, slots.second or 0
    if hour == 24 and minute:
        hour = 0
    if hour is None or minute > 59 or second > 59:
        return None
    value = {"time": f"{hour:02}:{minute:02}" + (f":{second:02}" if slots.second is not None else "")}
    return value | {"zone": slots.zone} if slots.zone else value


def _hour(slots: Slots) -> int | None:
    hour, period = slots.hour, slots.meridiem or slots.period
    if hour is None:
        return slots.named_hour
    if hour > 24:
        return None
    if period:
        readings = (hour % 12, hour % 12 + 12) if hour <= 12 else (hour % 24,)
        return next((reading for reading in readings if reading in _PERIODS[period]), None)
    if hour == 12 and slots.named_hour == 0:  # "12 midnight"
        return 0
    full_clock = slots.full_clock or slots.zone == "UTC" or slots.named_hour is not None
    return hour if full_clock or not 0 < hour <= 12 or isinstance(hour, Padded) else None
