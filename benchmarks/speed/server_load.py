"""Sixteen clients post 12-megapixel photos for a minute: `python -m benchmarks.speed.server_load`.

The photos are the samples, enlarged and given sensor noise. An answer is correct when its totals are the
sample's true ones. Half of the clients use /v1/score, and half the phone page's route, which also stores a
picture. A client that is turned away comes back after a tenth of a second, far sooner than it is asked to.
"""

import argparse
import io
import json
import statistics
import sys
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image

from benchmarks.support.server_process import ServerProcess, serving

CLIENTS, DURATION_S = 16, 60
PHOTO_PIXELS = 12_000_000
NOISE_LEVELS = 3.0
PAUSE_S = 0.1
MOST_MEMORY_MB = 1000
SAMPLES = Path(__file__).resolve().parents[2] / "sample_images"

Sample = tuple[bytes, dict[str, int]]


def enlarged(path: Path) -> bytes:
    with Image.open(path) as photo:
        zoom = (PHOTO_PIXELS / (photo.width * photo.height)) ** 0.5
        large = np.array(photo.resize((round(photo.width * zoom), round(photo.height * zoom))))
        noise = np.random.default_rng(0).standard_normal(large.shape, np.float32) * NOISE_LEVELS
        file = io.BytesIO()
        noisy = Image.fromarray(np.clip(large + noise, 0, 255).astype(np.uint8))
        noisy.save(file, "JPEG", quality=92, exif=photo.getexif())
    return file.getvalue()


def post_photos(served: ServerProcess, number: int, samples: list[Sample], until_s: float) -> Counter[str]:
    verdicts: Counter[str] = Counter()
    turn = number % len(samples)
    with served.client() as http:
        for content, truth in cycle(samples[turn:] + samples[:turn]):
            if time.monotonic() > until_s:
                break
            quick_path = f"/v1/matches/quick/rounds/{uuid.uuid4()}/photo"
            method, path = ("POST", "/v1/score") if number % 2 else ("PUT", quick_path)
            try:
                verdict = classify_response(http.request(method, path, files={"image": content}), truth)
            except httpx.TransportError as error:
                verdict = type(error).__name__
            verdicts[verdict] += 1
            time.sleep(0 if verdict == "correct" else PAUSE_S)
    return verdicts


def classify_response(response: httpx.Response, truth: dict[str, int]) -> str:
    if response.status_code == httpx.codes.SERVICE_UNAVAILABLE and "Retry-After" in response.headers:
        return "503"
    if response.status_code != httpx.codes.OK:
        return f"status {response.status_code}"
    body = response.json()
    players = body["round"]["reading"]["players"] if "round" in body else body["players"]
    return "correct" if {player["colour"]: player["total"] for player in players} == truth else "wrong"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    truths = json.loads((SAMPLES / "truth.json").read_text(encoding="utf-8"))
    samples = [(enlarged(SAMPLES / name), truth) for name, truth in truths.items()]
    waits_s, memory_mb = [], 0.0
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as served:
        server, until_s = psutil.Process(served.process.pid), time.monotonic() + DURATION_S
        with ThreadPoolExecutor(CLIENTS) as pool, served.client() as http:
            clients = [
                pool.submit(post_photos, served, number, samples, until_s) for number in range(CLIENTS)
            ]
            while not all(client.done() for client in clients):
                waits_s.append(http.get("/healthz").raise_for_status().elapsed.total_seconds())
                memory_mb = max(memory_mb, server.memory_info().rss / 1e6)
                time.sleep(PAUSE_S / 2)
    verdicts = sum((client.result() for client in clients), Counter[str]())
    print(
        f"Photos of {', '.join(f'{len(content) / 1e6:.1f}' for content, _ in samples)} MB: {dict(verdicts)}"
    )
    print(f"Peak resident memory, sampled with each health check: {memory_mb:.0f} MB")
    median_ms, worst_ms = 1000 * statistics.median(waits_s), 1000 * max(waits_s)
    print(f"/healthz: {len(waits_s)} answers, median {median_ms:.0f} ms, slowest {worst_ms:.0f} ms")
    sys.exit(
        bool(set(verdicts) - {"correct", "503"}) or not verdicts["correct"] or memory_mb > MOST_MEMORY_MB
    )


if __name__ == "__main__":
    main()
