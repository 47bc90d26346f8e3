"""Score photos in the built phone app, and print what `crokinole score --json` would.

    python -m benchmarks.accuracy.app score PHOTO... --json

So whatever judges the command's output can judge the app's.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.support.app_page import AppPage, hosted_app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["score"])
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--json", action="store_true", help="JSON is printed either way")
    parser.add_argument("--site", type=Path, default=Path("dist/app"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as profile, hosted_app(options.site, Path(profile)) as (browser, url):
        app = AppPage(browser.new_page(), url)
        results = [app.score(photo)[0] for photo in options.photos]
    print(*map(json.dumps, results), sep="\n")
    sys.exit(any("error" in result for result in results))


if __name__ == "__main__":
    main()
