"""A check is trusted once it has been seen to fail."""

from greencheck_grader.version import __version__

__all__ = ["__version__"]
