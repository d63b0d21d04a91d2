"""The decorator that compiles a function with Numba and caches the machine code safely."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile.

    Numba names a cache file after the function, and checks only the function's own file for
    changes. Imported kernels and constants are compiled in too, so they go into the name.
    """
    function.__qualname__ += "_" + _digest_of_imports(function.__globals__)
    options = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
    return cast(Function, numba.njit(**options)(function))


def _digest_of_imports(namespace: dict[str, Any]) -> str:
    package = namespace["__name__"].partition(".")[0]
    parts, modules = [], {namespace["__name__"]}
    for name, value in sorted(namespace.items()):
        if isinstance(value, int | float | tuple | np.generic):
            parts.append(f"{name}={value!r}")
        elif getattr(value, "__module__", "").partition(".")[0] == package:
            modules.add(value.__module__)
            parts.append(getattr(value, "__qualname__", ""))  # a kernel's holds its own digest
    parts += [inspect.getsource(sys.modules[module]) for module in sorted(modules)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
