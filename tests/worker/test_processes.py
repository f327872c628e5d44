"""The worker as it is deployed: from a wheel, under honcho, on a read-only file system, and in the demo."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from itertools import islice
from pathlib import Path

import pytest

from deploy.chaos.invariants import check
from deploy.chaos.traffic import traffic
from deploy.local.process import Process, wait_for
from deploy.local.service import SAMPLES
from worker.commands.admin import status

ROOT = Path(__file__).parents[2]
NO_HOME = {"HOME": "/nonexistent", "PYTHONPATH": ""}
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
    venv.create(folder / "env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "env/bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    # A folder named in a .pth file is searched, but its own .pth files, and so the editable install, are not.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    for kernel in (ROOT / "fner").glob("**/*.nb[ci]"):  # compiling them again would take a minute
        (packages / kernel.parent.relative_to(ROOT)).mkdir(exist_ok=True)
        shutil.copy(kernel, packages / kernel.relative_to(ROOT))
    return folder / "env" / "bin"


def test_the_wheel_works_outside_the_checkout(installed, service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (packages,) = installed.parent.glob("lib/*/site-packages")
    names = {path.name for path in packages.iterdir()}
    assert names & {"fner", "fner_worker", "worker", "schemas"} == {"fner", "fner_worker"}
    assert (packages / "fner" / "schemas" / "enriched.json").exists()

    environment = {**service.environment(), **NO_HOME}
    with Process([str(installed / "fner-worker"), "run"], tmp_path / "log", '"joined"', environment) as worker:
        service.send(islice(traffic(), 100))
        assert check(service).records > 80
        assert worker.stop() == 0
    output = subprocess.check_output([installed / "fner", "enrich", SAMPLES], env=environment)
    assert len([json.loads(line)["entities"] for line in output.splitlines()]) == 12


def test_the_worker_loads_and_compiles_with_nowhere_to_write(installed, tmp_path):
    sandbox = ["unshare", "--mount", "--map-root-user", "sh", "-c", READ_ONLY, "sh"]
    if not shutil.which("unshare") or subprocess.run([*sandbox, "test", "!", "-w", installed]).returncode:
        pytest.skip("this user cannot make a read-only mount namespace")
    code = "import fner, fner_worker.services, fner.text.tokens as t; t.tokenise([fner.Article(body='Hi')], 'en')"
    subprocess.run([*sandbox, installed / "python", "-c", code], env=os.environ | NO_HOME, cwd=tmp_path, check=True)


def test_honcho_runs_the_procfile_with_several_workers(service, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [sys.executable, "-m", "honcho", "-d", str(tmp_path), "-f", str(ROOT / "Procfile"), "start"]
    honcho = Process([*command, "-c", "worker=2"], tmp_path / "log", "", {**service.environment(), "PATH": path})

    def working_replicas():
        time.sleep(0.5)
        return [
            {row["replica"] for row in group["partitions"]} - {None} for group in status(service.settings)["groups"]
        ]

    honcho.launch()
    try:
        wait_for(lambda: list(map(len, working_replicas())) == [2, 1], "two workers and a tracker", 300)
        service.send(islice(traffic(), 100))
        check(service)
    finally:
        honcho.stop()  # which, unlike a kill, reaches its children


def test_the_demo_prints_focused_entities():
    demo = subprocess.run([sys.executable, "-m", "deploy.demo"], cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert demo.returncode == 0, demo.stderr
    assert "Amara Okonjo (person)" in demo.stdout
