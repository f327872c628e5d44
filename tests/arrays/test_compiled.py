import subprocess
import sys

from fner.arrays.compiled import source_digest
from fner.text import hashing


def test_a_kernel_is_compiled_again_when_a_module_that_it_inlines_changes(tmp_path):
    (tmp_path / "fner").mkdir()
    top, middle, bottom = (tmp_path / "fner" / f"{name}.py" for name in ("top", "middle", "bottom"))
    top.write_text("from fner.middle import step\n")
    middle.write_text("from fner.bottom import LIMIT\n")
    digests = []
    for limit in (1, 2, 1):
        bottom.write_text(f"LIMIT = {limit}\n")
        source_digest.cache_clear()
        digests.append(source_digest(top, tmp_path))
    assert digests[0] == digests[2] != digests[1]
    assert hashing._enter.py_func.__qualname__.startswith("_enter_")


def test_starting_without_blas_leaves_it_unloaded_and_importable():
    program = """
import sys
from fner.arrays.compiled import start_without_blas
from fner.text.tokens import tokenise_fields
start_without_blas()
tokenise_fields(["a"], "en")
assert "scipy.linalg" not in sys.modules
import scipy.linalg.cython_blas
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
