"""Reading and editing code by its syntax: comments, tests and assertions, for each language."""
