"""Enumerate, score, count and pack a game; look a position up."""
