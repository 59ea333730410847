"""How the kernels of this package are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(b"".join(text for text in _SOURCES if b"@kernel" in text)).hexdigest()[:12]


def kernel(function: Function) -> Function:
    """Compile a function on first use, with strict IEEE arithmetic in which x/0 is infinite."""
    # numba's cache watches only a kernel's own file, and a stale callee could void a bound.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles
        compiled.enable_caching()
    return cast(Function, compiled)
