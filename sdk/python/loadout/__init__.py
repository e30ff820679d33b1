"""The SDK for Loadout's callable skills. See docs/skill-sdks.md."""

from .skill import *  # noqa: F403
from .skill import __all__  # noqa: F401
