"""Keep the numeric libraries to one thread.

Each step of a score takes a few milliseconds, which is too little to share out. The idle threads of OpenCV
and of NumPy's BLAS spin meanwhile: that doubles the CPU time, and the score comes no sooner.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

THREAD_VARIABLES = (
    "OPENCV_FOR_THREADS_NUM",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def start_no_pools() -> None:
    """For a process of our own, before it imports NumPy or OpenCV."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))


@contextmanager
def one_thread() -> Iterator[None]:
    """For a call from another program, which gets its pools back afterwards.

    A pool cannot safely be resized while it is in use, so a program with other threads is left as it is.
    """
    if threading.active_count() > 1 or all(os.environ.get(name) == "1" for name in THREAD_VARIABLES):
        yield
        return
    import cv2

    count = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        cv2.setNumThreads(count)


@cache
def _pools() -> "ThreadpoolController":
    """Finding the loaded libraries takes milliseconds, so it is done once."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
