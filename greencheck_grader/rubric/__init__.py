"""From a TOML file to a Rubric, and from a Rubric to a Lab."""
