"""The shipped opening book of the walls game, which `c3 build-book` makes."""
