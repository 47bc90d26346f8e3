"""Keep the numeric libraries to one thread.

Each step of a score takes a few milliseconds, which is too little to share out. The idle threads of OpenCV
and of NumPy's BLAS spin meanwhile: that doubles the CPU time, and the score comes no sooner.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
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
    """Limit this whole process, before it imports NumPy or OpenCV. Only for processes of our own."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit the pools during a call from another program, and restore them afterwards.

    A pool cannot safely be resized while it is in use, so a program with other threads is left as it is.
    """
    if threading.active_count() > 1 or all(os.environ.get(name) == "1" for name in THREAD_VARIABLES):
        yield
        return
    import cv2

    count = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with pools.limit(limits=1, user_api="blas") if (pools := _blas_pools()) else nullcontext():
            yield
    finally:
        cv2.setNumThreads(count)


@cache
def _blas_pools() -> "ThreadpoolController | None":
    """The loaded libraries' pools, which take milliseconds to find. None where threadpoolctl is absent."""
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:  # as in a browser, which has no pools to limit
        return None
    return ThreadpoolController()
