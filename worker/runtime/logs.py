"""Logs on standard error: JSON lines, or columns on a terminal."""

import sys

import orjson
import structlog
from structlog.typing import FilteringBoundLogger, Processor

log: FilteringBoundLogger = structlog.get_logger()


def configure(level: str) -> None:
    steps: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,  # a plain traceback: richer ones print local variables, and so secrets
    ]
    if sys.stderr.isatty():
        steps.append(structlog.dev.ConsoleRenderer(repr_native_str=True))  # repr escapes control characters
    else:
        steps.append(structlog.processors.JSONRenderer(lambda event, **_: orjson.dumps(event, default=repr).decode()))
    structlog.configure(
        steps,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
