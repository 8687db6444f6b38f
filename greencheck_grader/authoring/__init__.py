"""Help for whoever writes a lab: drafting its rubric, publishing it, and proving it."""
