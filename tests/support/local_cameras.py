"""A server's cameras in the test's own process, where a feed or a watcher can be stood in for."""

from concurrent.futures import Future

from vision_scorer.cameras import camera, driver


class LocalProcess:
    """A `CameraProcess` whose driver is here."""

    run = 1

    def __init__(self, source, store, publish):
        self._driver, self.first_try = None, Future()
        self._driver = driver.CameraDriver(source, store, lambda *event: self._driver and publish(*event))
        self.first_try.set_result(None)

    def __getattr__(self, name):
        return getattr(self._driver, name)


def use_feed(monkeypatch, open_feed):
    """Cameras that are added from here on read the feed that `open_feed` gives for their address."""
    monkeypatch.setattr(camera, "CameraProcess", LocalProcess)
    monkeypatch.setattr(driver, "open_feed", open_feed)


def add_camera(app, address="camera"):
    return app.state.cameras.add(driver.CameraSource.of_address(str(address)))
