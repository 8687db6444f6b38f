"""The generated holdout: new inputs made from those of the starter's tests."""
