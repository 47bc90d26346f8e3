"""Run one of the shipped networks."""

import threading

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.view import Array
from vision_scorer.discs.top_down import WEIGHTS, Grid, exposure, network_input

_per_thread = threading.local()  # an OpenCV network holds its input, so threads cannot share one


def run_network(name: str, top_down_rgb: Array, grid: Grid, camera: Camera) -> Array:
    """The outputs of `weights/<name>.onnx` for one top-down picture."""
    if not hasattr(_per_thread, name):
        # Read as bytes, because OpenCV cannot open every path that Windows allows.
        content = np.frombuffer((WEIGHTS / f"{name}.onnx").read_bytes(), np.uint8)
        setattr(_per_thread, name, cv2.dnn.readNetFromONNX(content))
    network = getattr(_per_thread, name)
    network.setInput(network_input(top_down_rgb, exposure(top_down_rgb), grid.points_mm(), camera)[None])
    return np.array(network.forward()[0])
