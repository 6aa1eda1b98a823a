//! Lets c3 play this crate's `SolutionAgent`. Added by `c3 adapt`; safe to delete.

use std::io::{self, BufRead, Write};

use tic_tac_toe_stencil::agents::Agent;
use tic_tac_toe_stencil::board::{Board, Cell};
use tic_tac_toe_stencil::layout::Layout;
use tic_tac_toe_stencil::player::Player;
use TEAM_CRATE::solution::agent::SolutionAgent;

/// A position in progress, as rows joined by `/`.
struct Grid(String);

impl Layout for Grid {
    fn create_board(self) -> Vec<Vec<Cell>> {
        let cell = |token| match token {
            'X' => Cell::X,
            'O' => Cell::O,
            'W' => Cell::Wall,
            _ => Cell::Empty,
        };
        self.0.split('/').map(|row| row.chars().map(cell).collect()).collect()
    }
}

/// Starts on a fresh line, in case the agent's own printing left one unfinished.
fn say(message: &str) {
    println!("\n{message}");
    io::stdout().flush().expect("c3 stopped listening");
}

fn main() {
    say("ready");
    for turn in io::stdin().lock().lines() {
        let turn = turn.expect("c3 sends text");
        let [game, grid, token, time_ms] = turn.split(' ').collect::<Vec<_>>()[..] else {
            panic!("expected GAME GRID TOKEN TIME_MS, not {turn:?}");
        };
        // The stencil picks its rules by the size of the board.
        let rows = grid.split('/').count();
        let square = grid.split('/').all(|row| row.len() == rows);
        assert!(
            square && matches!((game, rows), ("tictactoe", 3) | ("walls", 5)),
            "the stencil plays only 3x3 tictactoe and 5x5 walls, not {game} on {grid}"
        );
        let mut board = Board::new(Grid(grid.to_string()));
        let player = if token == "X" { Player::X } else { Player::O };
        let time_ms = time_ms.parse().expect("TIME_MS is a number");
        let (score, row, col) = SolutionAgent::solve(&mut board, player, time_ms);
        say(&format!("info score {score}\nmove {row},{col}"));
    }
}
