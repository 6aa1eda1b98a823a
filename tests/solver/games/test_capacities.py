"""Raising a game's size limit past what some packing holds must stop that module from loading."""

import runpy
from importlib import import_module

import pytest

from c3.solver.games import catalogue


@pytest.mark.parametrize(
    ("name", "side", "module", "complaint"),
    [
        ("connect", 8, "games.bits", "must fit a byte"),
        ("connect", 8, "games.rules", "merits too large"),
        ("connect", 8, "tables.keys", "no room"),
        ("connect", 10, "games.notation", "a digit to a move"),
        ("connect", 12, "tables.bulk", "signed bytes"),
        ("walls", 6, "games.rules", "merits too large"),
        ("tictactoe", 6, "tables.keys", "no room"),
        ("tictactoe", 6, "tables.forward_kernels", "a parent for each move"),
        ("tictactoe", 6, "search.lookahead_kernel", "all of its moves"),
    ],
)
def test_a_raised_limit_fails_loudly(name, side, module, complaint, monkeypatch):
    path = import_module(f"c3.solver.{module}").__file__
    raised = catalogue.RULE_SETS[name]._replace(max_side=side)
    monkeypatch.setitem(catalogue.RULE_SETS, name, raised)
    for measure in "max_side", "max_cells", "max_moves":
        most = max(getattr(rule_set, measure) for rule_set in catalogue.RULE_SETS.values())
        monkeypatch.setattr(catalogue, measure.upper(), most)
    with pytest.raises(AssertionError, match=complaint):
        runpy.run_path(path)
