"""Running commands and test suites, and reading what they report."""
