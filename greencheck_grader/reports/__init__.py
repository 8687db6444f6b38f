"""Showing and saving a grade."""
