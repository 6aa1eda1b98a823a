"""Built-in players, and outside programs as players."""
