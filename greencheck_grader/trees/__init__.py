"""Immutable trees of files: where they come from, and the git store that checks them out."""
