"""Make files' permissions bind the tests, even when root runs them."""

import ctypes
import os
import sys
from contextlib import contextmanager

import pytest

CAPABILITY_VERSION_3, CAP_DAC_OVERRIDE = 0x20080522, 1  # from linux/capability.h


@contextmanager
def bound_by_permissions():
    """Root gives up its power to write anywhere, in this thread, and can still read a private checkout.

    Becoming another user would lose that, and any import inside the block would then fail.
    """
    if os.geteuid():
        yield
        return
    if sys.platform != "linux":
        pytest.skip("permissions do not bind root here")
    libc = ctypes.CDLL(None)
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    sets = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, for each half of the capabilities
    assert libc.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~(1 << CAP_DAC_OVERRIDE)
    assert libc.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        assert libc.capset(header, sets) == 0
