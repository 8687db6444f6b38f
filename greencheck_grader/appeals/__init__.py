"""A student's appeal, and the instructor's decision on a grade."""
