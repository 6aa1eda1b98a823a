"""The five checks of a Connect 3 submission."""
