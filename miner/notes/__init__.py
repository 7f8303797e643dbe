"""Classifies clinical notes, clusters their words, and turns their labels into items."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
