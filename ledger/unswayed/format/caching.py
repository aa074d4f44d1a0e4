"""A `cached_property` without a lock, as Python has from 3.12 on.

In 3.11 all instances of a class share one lock, and the child of a fork may inherit it held by a thread that is gone.
"""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        def __init__(self, func: Callable[..., object]) -> None:
            super().__init__(func)
            self.lock = contextlib.nullcontext()
