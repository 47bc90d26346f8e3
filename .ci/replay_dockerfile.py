"""Follow the Dockerfile without a Docker engine: replay_dockerfile.py SOURCE PHOTO EXPECTED_JSON.

A new virtual environment stands for the base image and a temporary folder for its file system. The server
listens on loopback and a free port, as the current user, and is handed the access token that it would make
for itself off loopback. Everything else is as the Dockerfile says.
"""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import httpx

START_TRIES = 120
RETRY_S = 0.5
SCORE_TIMEOUT_S = 120


def read_steps(dockerfile: Path) -> list[tuple[str, str]]:
    lines = map(str.strip, dockerfile.read_text(encoding="utf-8").replace("\\\n", " ").splitlines())
    return [line.partition(" ")[::2] for line in lines if line and not line.startswith("#")]


def build(source: Path, root: Path, env: dict[str, str]) -> tuple[dict[str, str], Path]:
    """Carry out the build steps. Returns the steps that describe running, and the last working folder."""
    let_in = (source / ".dockerignore").read_text(encoding="utf-8").split()
    folder, settings, steps = root, {}, read_steps(source / "Dockerfile")
    volume, user = dict(steps)["VOLUME"], dict(steps).get("USER", "root").partition(":")[0]
    for instruction, argument in steps:
        print(instruction, argument, flush=True)
        argument = re.sub(rf"(?<=[ =]){volume}\b", str(root / volume.lstrip("/")), argument)
        argument = argument.replace(f"-o {user} -g {user}", f"-o {os.getuid()} -g {os.getgid()}")
        if instruction == "FROM":
            venv.create(root / "python", with_pip=True)
            env["PATH"] = f"{root / 'python' / 'bin'}{os.pathsep}{env['PATH']}"
        elif instruction == "ENV":
            env.update(pair.partition("=")[::2] for pair in argument.split())
        elif instruction == "WORKDIR":
            folder = root / argument.lstrip("/")
            folder.mkdir(parents=True, exist_ok=True)
        elif instruction == "COPY":
            *names, target = argument.split()
            for name in names:
                if f"!{name}" not in let_in:
                    sys.exit(f".dockerignore keeps {name} out of the build")
                copy = shutil.copytree if (source / name).is_dir() else shutil.copy
                copy(source / name, folder / target.lstrip("/"))
        elif instruction == "RUN":
            subprocess.run(argument, shell=True, check=True, cwd=folder, env=env)
        elif instruction in ("USER", "VOLUME", "EXPOSE", "HEALTHCHECK", "CMD"):
            settings[instruction] = argument
        else:
            sys.exit(f"{instruction} cannot be replayed: teach this script about it")
    if user in ("root", "0"):
        sys.exit("the image would run as root")
    return settings, folder


def serve_and_score(settings: dict[str, str], folder: Path, env: dict[str, str], photo: Path) -> dict:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])

    def local(command: str) -> list[str]:
        return json.loads(command.replace(settings["EXPOSE"], port).replace("0.0.0.0", "127.0.0.1"))

    health_check = local(settings["HEALTHCHECK"].partition("CMD")[2])

    def is_healthy() -> bool:
        return not subprocess.run(health_check, cwd=folder, env=env, capture_output=True).returncode

    if is_healthy():
        sys.exit("the health check passes with no server")
    with subprocess.Popen(local(settings["CMD"]), cwd=folder, env=env) as server:
        try:
            for _ in range(START_TRIES):
                if is_healthy() or server.poll() is not None:
                    break
                time.sleep(RETRY_S)
            if not is_healthy():
                sys.exit("the server did not become healthy")
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}", timeout=SCORE_TIMEOUT_S, trust_env=False
            ) as http:
                if http.get("/").status_code != httpx.codes.UNAUTHORIZED:
                    sys.exit("the server answers without its token")
                http.headers["Authorization"] = f"Bearer {env['CROKINOLE_TOKEN']}"
                for path in ("/", "/web/phone.js", "/v1/matches"):
                    http.get(path).raise_for_status()
                image = {"image": (photo.name, photo.read_bytes())}
                return (
                    http.post("/v1/score", files=image, data={"twenties": "red=2"}).raise_for_status().json()
                )
        finally:
            server.terminate()


def main(source: Path, photo: Path, expected: Path) -> None:
    env = os.environ | {"CROKINOLE_TOKEN": secrets.token_urlsafe()}
    with tempfile.TemporaryDirectory() as root:
        settings, folder = build(source, Path(root), env)
        result = serve_and_score(settings, folder, env, photo)
        if not any((Path(root) / settings["VOLUME"].lstrip("/")).iterdir()):
            sys.exit("the server keeps its matches outside the volume")
    if result != json.loads(expected.read_text(encoding="utf-8")) | {"source": photo.name}:
        sys.exit("the server and the command line disagree")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
