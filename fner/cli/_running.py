"""What every command that runs compiled code does first."""

import atexit
import gc
import os
from functools import wraps
from typing import Any

import click

from fner.cli._options import Command

# Loading makes many objects that are never garbage, and at Python's 700 the collector walks them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def runs_kernels(command: Command) -> Command:
    """Says so if `command` has to compile, and spares it the costs of starting and ending that it need not pay."""

    @wraps(command)
    def prepared(*arguments: Any, **flags: Any) -> None:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and more cores get a process each
        from numba.core import event

        from fner.arrays.compiled import start_without_blas

        start_without_blas()

        class Notice(event.Listener):  # type: ignore[misc]
            given = False

            def on_start(self, _: object) -> None:
                """Numba calls this only when it finds no machine code on disk."""
                if not self.given:
                    self.given = True
                    click.echo("Compiling for this machine. The result is kept for later runs.", err=True)

            def on_end(self, _: object) -> None:
                pass

        with event.install_listener("numba:compile", Notice()):
            command(*arguments, **flags)

    return prepared
