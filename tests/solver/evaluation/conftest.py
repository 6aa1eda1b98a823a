import pytest

from c3.solver.search import engines, playouts


@pytest.fixture
def small_pieces(monkeypatch):
    """So that a board that takes a moment is split as a large one is."""
    monkeypatch.setattr(playouts, "ROUNDS", 100)
    for name, engine in dict(engines.ENGINES).items():

        def with_small_pieces(game, engine=engine):
            has_playouts = game.gravity and game.connect == 4 and game.is_small
            return engine(game)._replace(piece_nodes=128, playouts=has_playouts)

        monkeypatch.setitem(engines.ENGINES, name, with_small_pieces)
