"""A scan as a whole: where it runs, where its results go, and how it is resumed."""
