"""Exact verification of entropy concentration for counts.

Names load on first use, from the list in `__init__.pyi`, so that the command line starts quickly.
"""

import lazy_loader

from maxgent import _callable_verify

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_callable_verify.install()
