"""Positions as people bring them. `reader` is the way in."""
