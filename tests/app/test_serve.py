import re
import subprocess
import sys
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]


def command(*arguments):
    return [sys.executable, "-m", "app.serve", *map(str, arguments)]


def refusal(*arguments):
    done = subprocess.run(command(*arguments), cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_it_serves_a_built_site_and_names_a_port_that_is_taken(tmp_path):
    (tmp_path / "index.html").write_text("the app")
    (tmp_path / "a.wasm").write_bytes(b"")
    with subprocess.Popen(
        command(tmp_path, "--port", 0), cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url, port = re.search(r"(http://127.0.0.1:(\d+)/)", server.stdout.readline()).groups()
            with httpx.Client(base_url=url, trust_env=False) as client:
                assert client.get("").text == "the app"
                assert client.get("a.wasm").headers["Content-Type"] == "application/wasm"
            assert "Choose another --port" in refusal(tmp_path, "--port", port)
        finally:
            server.terminate()


def test_a_folder_with_no_app_says_how_to_build_one(tmp_path):
    assert "make app" in refusal(tmp_path)
