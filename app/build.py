"""Build the phone app: `python -m app.build [FOLDER]`."""

import argparse
import json
import shutil
import sys
from hashlib import sha256
from pathlib import Path

from app.licences import write_licences
from app.offline import make_offline
from app.packages import PACKAGES, BuildError
from app.runtime import HERE, ROOT, runtime_files, write_files

WEB = ROOT / "vision_scorer" / "web"
MARKER = "runtime/scorer.bin"  # only a folder that holds this is replaced


def build(site: Path) -> None:
    """Write the whole site into `site`, replacing an earlier build. Raises BuildError."""
    if site.exists() and any(site.iterdir()) and not (site / MARKER).exists():
        raise BuildError(f"{site} holds something other than the app. Name an empty folder.")
    runtime = runtime_files()
    if site.exists():
        shutil.rmtree(site)
    hashes = {
        name: sha256(content).hexdigest() for name, content in runtime.items() if name.endswith(".wasm")
    }
    write_files(
        site / "runtime", runtime | {"wasm-hashes.js": f"export default {json.dumps(hashes)};".encode()}
    )
    # The other pages follow a camera, another screen or a batch, so they need the server.
    shutil.copytree(WEB, site / "web", ignore=shutil.ignore_patterns("*.html", "*.d.ts", "desk"))
    shutil.copyfile(WEB / "phone.html", site / "index.html")
    shutil.copytree(HERE / "site", site, dirs_exist_ok=True)
    write_licences(site, PACKAGES.values())
    make_offline(site)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist" / "app")
    site = parser.parse_args().folder
    try:
        build(site)
    except (BuildError, OSError) as error:
        sys.exit(str(error))
    print(f"The app is in {site}")


if __name__ == "__main__":
    main()
