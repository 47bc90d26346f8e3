"""The camera driver under the name that the server imports."""

from vision_scorer.live.camera_driver import CameraDriver

LiveTable = CameraDriver
