"""Grading a whole class: finding the submissions, grading them side by side, and the record of it."""
