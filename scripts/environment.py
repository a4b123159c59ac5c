"""The part of scripts/setup that runs inside .venv. Each step is skipped while its inputs are unchanged."""

import argparse
import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import web_app
from web_app import ROOT, Stamp

CONSTRAINTS = ROOT / "constraints.txt"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/setup")
    parser.add_argument("--dev", action="store_true", help="also set up what the tests need")
    dev = parser.parse_args().dev
    with Path(sys.prefix, "pyvenv.cfg").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        needs_npm = dev or not web_app.is_built()
        if needs_npm:
            install_node()
        with ThreadPoolExecutor() as pool:
            steps = [pool.submit(install_python_packages, dev=dev)]
            if needs_npm:
                steps.append(pool.submit(build_web_app))
            if dev:
                steps.append(pool.submit(install_browser))
        for finished in steps:
            finished.result()


@contextmanager
def step(doing: str, *, needs: str) -> Iterator[None]:
    say(doing)
    try:
        yield
    except subprocess.CalledProcessError:
        sys.exit(f"\n{doing} failed; its error is above. It needs {needs}. Run the same command to go on from here.")


def say(message: str) -> None:
    # In one write, because steps run side by side.
    sys.stderr.write(f"==> {message}\n")


def pip_install(*arguments: str | Path, silent: bool = False) -> None:
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", *arguments],
        cwd=ROOT,
        capture_output=silent,
        check=True,
    )


def install_node() -> None:
    if not web_app.has_node():
        with step("Installing Node.js into .venv", needs="access to PyPI"):
            pip_install(web_app.NODE_PACKAGE)


def build_web_app() -> None:
    with step("Preparing the web app", needs="access to the npm registry"):
        web_app.install_packages()
        web_app.build()


def install_python_packages(*, dev: bool) -> None:
    # An editable install holds the checkout's path, so a moved checkout needs another.
    plain, with_dev = (
        Stamp(Path(sys.prefix, name), [ROOT / "pyproject.toml", CONSTRAINTS], also=str(ROOT))
        for name in (".installed", ".installed-dev")
    )
    if (with_dev if dev else plain).is_fresh():
        return
    with step("Installing Python packages", needs="access to PyPI and 3 GB of disk space"):
        # The pip that comes with Python 3.11 takes twice as long to read the index.
        pip_install("--quiet", "pip>=26")
        if sys.platform == "linux":
            install_cpu_torch()
        # Compiling every module ahead takes longer than the tests take to compile those they import.
        project = ("--no-compile", "--editable", ".[dev]") if dev else ("--editable", ".")
        pip_install("--constraint", CONSTRAINTS.name, *project)
    plain.write()
    if dev:
        with_dev.write()


def install_cpu_torch() -> None:
    """On Linux, PyPI's torch brings gigabytes of CUDA libraries, and Citewell uses torch only to convert models."""
    pin = next(line for line in CONSTRAINTS.read_text().splitlines() if line.startswith("torch=="))
    quickly = ("--no-deps", "--no-compile", "--retries", "1", "--timeout", "15", f"{pin}+cpu")
    say("Installing the CPU build of PyTorch")
    # What is installed, and pip's own sources, come first: behind a mirror, PyTorch's index may be out of reach.
    with suppress(subprocess.CalledProcessError):
        return pip_install(*quickly, silent=True)
    try:
        pip_install("--index-url", CPU_TORCH_INDEX, *quickly)
    except subprocess.CalledProcessError:
        say("The CPU build is out of reach. Taking PyPI's, which works too but is several GB larger")


def install_browser() -> None:
    if any(shutil.which(name) for name in BROWSERS):
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit("The browser tests need Chromium on PATH. On Debian, run: sudo apt install chromium")
    with step("Installing Chromium", needs="access to the system's package mirror"):
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for arguments in (["update"], ["install", "--yes", "--no-install-recommends", "chromium"]):
            subprocess.run(["apt-get", "--quiet", *arguments], env=environment, check=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
