"""The `c3` command: one module a command. All printing and prompting is here."""
