"""Installs what the local servers need and this machine lacks: `python -m deploy.local.install [chromium]`."""

import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fner"
JARS = CACHE / f"kafka-{zlib.crc32(POM.read_bytes()):08x}"

_DEBIAN_PACKAGES = {"java": "default-jre-headless", "mvn": "maven"}


def install() -> None:
    needed = ["java", "redis-server"] if JARS.is_dir() else ["java", "mvn", "redis-server"]
    if missing := [program for program in needed if not shutil.which(program)]:
        _install_programs(missing)
    if not JARS.is_dir():
        _fetch_jars()


def _install_programs(programs: list[str]) -> None:
    if not shutil.which("apt-get"):
        sys.exit(
            f"Not on the PATH: {', '.join(programs)}. Install Java 17 or later, Maven and Redis, then try again. "
            "With Homebrew: brew install openjdk maven redis"
        )
    packages = [_DEBIAN_PACKAGES.get(program, program) for program in programs]
    print(f"Installing {', '.join(packages)} with apt-get", flush=True)
    apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "-y", "--no-install-recommends", *packages], check=True)


def _fetch_jars() -> None:
    print(f"Fetching Apache Kafka (44 MB) with Maven into {JARS}", flush=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    # Renamed when whole, so that an interrupted download is never taken for a finished one.
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        shutil.copy(POM, folder)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
        subprocess.run(["mvn", "-B", "-q", *goal], cwd=folder, check=True)
        if not JARS.is_dir():
            Path(folder, "jars").rename(JARS)


if __name__ == "__main__":
    install()
    for program in sys.argv[1:]:  # wanted only by tests, which skip without it; Debian's package has its name
        if not shutil.which(program) and shutil.which("apt-get"):
            _install_programs([program])
