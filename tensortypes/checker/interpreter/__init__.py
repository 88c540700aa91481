"""The abstract interpreter. Its parts call one another, as the language's constructs do."""
