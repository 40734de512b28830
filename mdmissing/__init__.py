"""Fill missing values and classify, with every method derived in a notebook."""

from importlib.metadata import version

import lazy_loader

__version__ = version("mdmissing")

# A name's module loads on first use, so a script pays only for the methods that it calls.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
