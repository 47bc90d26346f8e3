"""A server's cameras in the test's own process, where a feed or a watcher can be stood in for."""

import threading
from concurrent.futures import Future

from vision_scorer.cameras import camera, driver
from vision_scorer.matches.errors import ConflictError


class LocalProcess:
    """A `CameraProcess` whose driver is here."""

    run = 1

    def __init__(self, source, store, publish):
        self._driver, self.first_try = None, Future()
        self._driver = driver.CameraDriver(source, store, lambda *event: self._driver and publish(*event))
        self.first_try.set_result(None)
        self._lock, self._thread = threading.Lock(), threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def command(self, command):
        with self._lock:
            if not self.run:
                raise ConflictError(driver.NOT_ANSWERING)
            self._driver.command(command)

    def close(self):
        with self._lock:
            self.run = None
        self._thread.join()
        self._driver._feed.close()

    def _run(self):
        while self.run:
            self._driver.step()

    def __getattr__(self, name):
        return getattr(self._driver, name)


def use_feed(monkeypatch, open_feed):
    """Cameras that are added from here on read the feed that `open_feed` gives for their address."""
    monkeypatch.setattr(camera, "CameraProcess", LocalProcess)
    monkeypatch.setattr(driver, "open_feed", open_feed)


def add_camera(app, address="camera"):
    return app.state.cameras.add(driver.CameraSource.of_address(str(address)))
