"""The worker as it is deployed: from a wheel, under honcho, on a read-only file system, and in the demo."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from itertools import islice
from pathlib import Path

import pytest

from deploy.chaos.invariants import check
from deploy.chaos.traffic import traffic
from deploy.local.process import Process, wait_for

ROOT = Path(__file__).parents[2]
SOURCES = ["fner", "worker", "schemas", "pyproject.toml", "README.md", "LICENSE"]

# In a mount namespace of the test's own, so that the rest of the machine sees no change.
READ_ONLY = 'for point in $(findmnt -nlo TARGET); do mount -o remount,bind,ro "$point" 2>/dev/null; done; exec "$@"'


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `bin` folder of an environment that has the built wheel and its dependencies, but not the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in SOURCES:
        copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        (folder / "source").mkdir(exist_ok=True)
        copy(ROOT / name, folder / "source" / name)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, folder / "source"]
    subprocess.run(build, check=True, capture_output=True, cwd=folder)
    venv.create(folder / "env", with_pip=True)
    subprocess.run(
        [folder / "env/bin/pip", "install", "-q", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True
    )
    (packages,) = folder.glob("env/lib/*/site-packages")
    # A folder named in a .pth file is searched, but its own .pth files, and so the editable install, are not.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "env" / "bin"


def test_the_wheel_works_outside_the_checkout_with_nowhere_to_write(installed, service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (packages,) = installed.parent.glob("lib/*/site-packages")
    assert {path.name for path in packages.iterdir()} & {"fner", "fner_worker", "worker", "schemas"} == {
        "fner",
        "fner_worker",
    }
    assert (packages / "fner" / "schemas" / "enriched.json").exists()

    sandbox = ["unshare", "--mount", "--map-root-user", "sh", "-c", READ_ONLY, "sh"]
    if not shutil.which("unshare") or subprocess.run([*sandbox, "test", "!", "-w", packages]).returncode:
        sandbox = []  # the wheel is tested all the same
    environment = {**service.environment(), "HOME": "/nonexistent", "PYTHONPATH": ""}
    with Process(
        [*sandbox, str(installed / "fner-worker"), "run"], tmp_path / "log", '"joined"', environment
    ) as worker:
        service.send(islice(traffic(), 100))
        assert check(service).records > 80
        assert worker.stop() == 0
    assert "enrich" in subprocess.run([installed / "fner", "--help"], capture_output=True, text=True, check=True).stdout


def test_honcho_runs_the_procfile_with_several_workers(service, tmp_path):
    environment = {
        **service.environment(),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    command = [
        sys.executable,
        "-m",
        "honcho",
        "-d",
        str(tmp_path),
        "-f",
        str(ROOT / "Procfile"),
        "start",
        "-c",
        "worker=2",
    ]
    honcho = Process(command, tmp_path / "log", '"joined"', environment).launch()
    try:
        wait_for(
            lambda: len(json.loads(service.command("status", "--json").stdout)["groups"][0]["replicas"]) == 2, "both"
        )
        service.send(islice(traffic(), 100))
        check(service)
    finally:
        honcho.stop()  # which, unlike a kill, reaches its children


def test_the_demo_prints_focused_entities():
    demo = subprocess.run([sys.executable, "-m", "deploy.demo"], cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert demo.returncode == 0, demo.stderr
    assert "Amara Okonjo (person)" in demo.stdout
