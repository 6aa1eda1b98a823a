"""Games between agents: the players, the referee, matches, records and review."""
