"""The one mutation engine, and the kinds of mutant that it runs."""
