"""The top-level folder `calibration/`, under a name that a program's own `calibration.py` cannot hide."""

import os

# The folder is beside `vision_scorer` in a wheel, in a checkout and in the phone app.
__path__ = [os.path.join(os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "calibration")]
