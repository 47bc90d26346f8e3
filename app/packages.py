"""Fetch the pinned packages with pip and npm, check their hashes, and read their files."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

PINS_FILE = Path(__file__).with_name("pins.toml")
PINS = tomllib.loads(PINS_FILE.read_text("utf-8"))
CACHE = platformdirs.user_cache_path("crokinole-app")


class BuildError(Exception):
    """The app cannot be built. The message says what to do."""


@dataclass(frozen=True)
class Package:
    """One pinned download. `installer` is "npm" or "pip".

    With `licence_of`, only its licence is used: that of a library which another package has compiled in.
    """

    installer: str
    name: str
    version: str
    sha256: str
    platform: str = PINS["platform"]
    python: str = PINS["python"]
    licence_of: str | None = None

    def files(self, wanted: Callable[[str], bool] = bool) -> dict[str, bytes]:
        """The wanted files by their paths within the package, which is fetched if need be."""
        archive = self._archive()
        if self.installer == "pip":
            with zipfile.ZipFile(archive) as wheel:
                names = (name for name in wheel.namelist() if not name.endswith("/"))
                return {name: wheel.read(name) for name in names if wanted(name)}
        with tarfile.open(archive) as tar:
            members = ((member.name.partition("/")[2], member) for member in tar)
            return {
                name: file.read()
                for name, member in members
                if wanted(name) and (file := tar.extractfile(member))
            }

    def _archive(self) -> Path:
        path = CACHE / self.sha256
        if path.exists() and file_sha256(path) == self.sha256:
            return path
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            run(self._fetch_command(), Path(folder))
            (download,) = Path(folder).iterdir()
            if file_sha256(download) != self.sha256:
                raise BuildError(f"{self.name} {self.version} does not have the hash in {PINS_FILE.name}.")
            os.replace(download, path)
        return path

    def _fetch_command(self) -> list[str]:
        if self.installer == "npm":
            return ["npm", "pack", "--silent", "--ignore-scripts", f"{self.name}@{self.version}"]
        target = ["--only-binary=:all:", "--platform", self.platform, "--python-version", self.python]
        return [sys.executable, "-m", "pip", "download", "--no-deps", *target, f"{self.name}=={self.version}"]


PACKAGES = {
    name: Package(installer, name, **pin)
    for pins in (PINS, PINS["licences"])
    for installer in ("npm", "pip")
    for name, pin in pins[installer].items()
}


def run(command: list[str], folder: Path) -> None:
    """Run a program in `folder`. Raises BuildError with its output if it is missing or fails."""
    program = shutil.which(command[0])
    if program is None:
        raise BuildError(f"Building the app needs {command[0]}. Install Node.js 18 or newer, with npm.")
    done = subprocess.run([program, *command[1:]], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise BuildError(f"`{' '.join(command)}` failed:\n{done.stderr[-2000:]}")


def file_sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
