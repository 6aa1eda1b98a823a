"""Games between two agents: the referee, matches, records and review."""
