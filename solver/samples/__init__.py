"""Positions drawn from games, each with the exact value of every move."""
