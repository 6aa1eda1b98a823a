"""A class's round robin, from its roster to its standings."""
