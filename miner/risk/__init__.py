"""Who is at risk of an outcome: rules on what was known at baseline, and four ways to summarise them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
