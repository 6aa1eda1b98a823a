"""The explorer. `routes` answers its page, through `server` or, with no server, `browser`."""
