"""The `crokinole` command. Heavy libraries load inside the commands that need them."""

import io
import sys

from vision_scorer.system.allocator import reuse_freed_memory
from vision_scorer.system.threads import start_no_pools

EXIT_INTERRUPTED = 130  # the shells' convention for Ctrl-C


def main() -> None:
    """Run the command line, and exit with its status."""
    start_no_pools()
    reuse_freed_memory()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name that the console cannot show must not stop us
            stream.reconfigure(errors="backslashreplace")
    try:
        from vision_scorer.cli.app import app

        app(prog_name="crokinole")
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
