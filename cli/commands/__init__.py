"""One module a command. Its `run` is the command; list a new one in `main.COMMANDS`."""
