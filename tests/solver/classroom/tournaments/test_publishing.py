import re
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from repositories import PLAYER, stop_after

from c3.solver import run_tournament
from c3.solver.classroom.tournaments.folder import RunFolder
from c3.solver.classroom.tournaments.publishing import finish_publishing, whole_site
from c3.solver.classroom.tournaments.site import earlier_nights, histories_of
from support import FIXTURES

RELEASED_SITE = FIXTURES / "format-1-site"
KILLED_AMONG_THE_PAGES = """
    import os, sys
    from c3.solver import run_tournament

    def kill(event, arguments):
        if event == "open" and str(arguments[0]).endswith("b.html") and "w" in arguments[1]:
            if "archive" not in str(arguments[0]):
                os._exit(9)

    sys.addaudithook(kill)
    run_tournament("roster.csv", "run", "tictactoe", seed=2)
"""


class Killed(BaseException):
    pass


def published(folder):
    paths = [folder / "index.html", folder / "standings.csv", *folder.glob("site/**/*.*")]
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


def write_night(folder, text):
    with whole_site(folder) as draft:
        for name in ("index.html", "standings.csv", "site/both.html", f"site/{text}.html"):
            (draft / name).write_text(text)


def fail_at_rename(patch, nth, failure):
    renames = count()

    def failing(real):
        def rename(source, target):
            if next(renames) == nth:
                raise failure
            return real(source, target)

        return rename

    for name in ("rename", "replace"):
        patch.setattr(Path, name, failing(getattr(Path, name)))


@pytest.mark.slow
def test_a_run_killed_among_its_pages_leaves_the_last_site(write, tmp_path):
    out, roster = tmp_path / "run", write("roster.csv", "team,agent\na,first\nb,random\n")
    run_tournament(roster, out, "tictactoe", seed=1)
    before = published(out)
    script = write("killed.py", KILLED_AMONG_THE_PAGES)
    write("roster.csv", "team,agent\na,naive\nb,random\nc,first\n")
    assert subprocess.run([sys.executable, script], cwd=tmp_path).returncode == 9
    assert published(out) == before

    run_tournament(roster, out, "tictactoe", seed=2)
    assert Path("site/c.html") in published(out)
    assert not list(out.glob(".site*"))


@pytest.mark.parametrize("failure", [Killed, KeyboardInterrupt])
@pytest.mark.parametrize("nth", range(5))
def test_a_stop_at_any_rename_ends_in_one_whole_site(nth, failure, tmp_path, monkeypatch):
    write_night(tmp_path, "old")
    with monkeypatch.context() as patch, pytest.raises(failure):
        fail_at_rename(patch, nth, failure)
        write_night(tmp_path, "new")
    if failure is Killed:
        finish_publishing(tmp_path)
    assert list(published(tmp_path).values()) == [b"new" if nth else b"old"] * 4
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "index.html",
        "site",
        "standings.csv",
    ]


def test_every_link_leads_somewhere_and_the_releases_pages_stay_as_they_are(tmp_path, monkeypatch):
    out = shutil.copytree(RELEASED_SITE, tmp_path / "run")
    for most_teams in (3, 2, 2):
        monkeypatch.setattr(
            "c3.solver.classroom.tournaments.site.MAX_TEAMS_CROSSED_IN_INDEX", most_teams
        )
        run_tournament(out / "roster.csv", out, "tictactoe")
    assert "&amp;against=deep" in (out / "site/_cross-table.html").read_text("utf-8")
    assert "#against=deep" not in (out / "index.html").read_text("utf-8")
    nights = earlier_nights(RunFolder(out))
    archived = published(out / "archive/2026-12-25")
    assert archived.pop(Path("site/games.jsonl")) == (RELEASED_SITE / "games.jsonl").read_bytes()
    archived[Path("index.html")] = archived[Path("index.html")].replace(b"site/games.j", b"games.j")
    assert archived == published(RELEASED_SITE)
    assert published(RELEASED_SITE).keys() <= published(out).keys()

    reached = set()
    for page in out.rglob("*.html"):
        for link in re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page.read_text("utf-8")):
            assert (page.parent / link).is_file(), f"{page} links to {link}"
            reached.add((page.parent / link).resolve())
    assert len(nights) == 3
    assert reached >= {page.resolve() for page in out.rglob("*.html")}


def test_the_history_goes_by_date_and_outlives_what_is_lost_or_damaged(write, tmp_path):
    standings = (RELEASED_SITE / "standings.csv").read_text()
    write("archive/2026-03-02/standings.csv", standings)
    write("archive/2026-03-02.2/standings.csv", "\ufeff" + standings.replace("2,deep", "1,DEEP"))
    write("archive/2026-03-02.10/standings.csv", standings.replace("2,deep", ",deep"))
    write("archive/2026-03-03/games.jsonl", "")
    write("archive/2026-03-04/standings.csv", standings[:-20])
    write("archive/2026-03-05/standings.csv", "\0\0")
    write("archive/notes/standings.csv", standings)
    nights = earlier_nights(RunFolder(tmp_path))
    assert [night.name[8:] for night in nights] == ["05", "04", "03", "02.10", "02.2", "02"]
    assert [(place.rank, night.ranked) for night, place in histories_of(nights[3:])["deep"]] == [
        (None, 2),
        (1, 3),
        (2, 3),
    ]


@pytest.mark.parametrize("show_output", [False, True])
@pytest.mark.slow
def test_no_published_file_holds_a_token_or_the_teachers_path(show_output, write, tmp_path):
    write("chatty.py", "def solve(b, *_):\n    print('said', __file__)\n    return b.moves()[0]")
    write("crash.py", "def solve(*_):\n    raise ValueError(__file__)")
    rows = [
        "team,agent,repo",
        "a,chatty.py,",
        "b,crash.py,",
        "c,first,",
        "d,d.py,file://s3cret@/no",
    ]
    out, roster = tmp_path / "run", write("roster.csv", "\n".join(rows))
    for _ in range(2):
        run_tournament(roster, out, "tictactoe", show_output=show_output, review=False)
    [archived] = out.glob("archive/*")
    for folder in (out, archived):
        everything = b"".join(published(folder).values())
        assert b"Fetch failed" in everything
        assert (b"said" in everything) == show_output
        assert b"s3cret" not in everything
        assert bytes(tmp_path) not in everything


def test_the_sites_games_are_those_of_its_standings_while_the_next_run_plays(write, tmp_path):
    out, roster = tmp_path / "run", write("roster.csv", "team,agent\na,first\nb,random\n")
    run_tournament(roster, out, "tictactoe", review=False)
    games = (out / "games.jsonl").read_bytes()
    with pytest.raises(KeyboardInterrupt):
        run_tournament(roster, out, "tictactoe", progress=stop_after(1))
    [link] = re.findall(r'href="([^"]*)">games<', (out / "index.html").read_text("utf-8"))
    assert (out / link).read_bytes() == games


@pytest.mark.slow
def test_a_team_keeps_its_history_under_a_new_name_and_a_new_team_gets_none(write, tmp_path):
    for name in "xyz":
        write(f"{name}.py", PLAYER.format(0))
    for rows in ("Old,x.py\nSame,y.py\nHouse,first", "New,x.py\nOld,z.py\nSAME,random"):
        roster = write("roster.csv", f"team,agent\n{rows}")
        run_tournament(roster, tmp_path / "run", "tictactoe", review=False)
    pages = {
        name: (tmp_path / f"run/site/{name}.html").read_text("utf-8")
        for name in ("New", "Old", "SAME", "House")
    }
    earlier = {name: re.findall(r'(\w+).html" data-run', page) for name, page in pages.items()}
    assert earlier == {"New": ["Old"], "Old": [], "SAME": ["Same"], "House": []}
    for name in ("Old", "House"):  # An address with the earlier run's name leads to its page.
        assert f'/site/{name}.html" data-page-of' in pages[name]
