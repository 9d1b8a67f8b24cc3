"""The side of a search that runs in the user's Python, from 3.10 on, with the standard library alone."""
