import pytest
from repositories import PLAYER, commit

from c3.solver import InputError
from c3.solver.classroom.roster import Defaults, read_roster

HEADER = (
    "assignment_name,assignment_url,starter_code_url,github_username,roster_identifier,"
    "student_repository_name,student_repository_url,submission_timestamp,points_awarded,"
    "points_available"
)


def export(*rows, more=""):
    """Each row is a user, a repository, and any cells for the `more` columns."""
    table = [(HEADER + more).split(",")]
    table += [
        ["ttt", "", "", user, "Doe, Jo", "", repo, "", "0", "0", *rest]
        for user, repo, *rest in rows
    ]
    return "".join('"' + '","'.join(cells) + '"\n' for cells in table)


@pytest.mark.slow
def test_an_export_is_played_with_flags_for_what_it_lacks(c3, write):
    commits = [
        commit(write(f"{branch}/src/agent.py", PLAYER.format(0)).parents[1], branch)
        for branch in ("main", "master")
    ]
    write("class.csv", export(("octo-cat", "main"), ("2fast", "master"), ("late", "")))
    line = "tournament class.csv --out run --game tictactoe --no-review --json"
    assert "give --agent or --adapter" in c3(line).err
    assert "add --branch HEAD" in c3(f"{line} --agent agent.py --dir src").err
    rows = c3(f"{line} --agent agent.py --dir src --branch HEAD").json
    assert [(row["team"], row["wins"], row["status"], row["commit"]) for row in rows] == [
        ("2fast", 1, "ok", commits[1]),
        ("octo-cat", 1, "ok", commits[0]),
        ("late", 0, "fetch failed", ""),
    ]


def test_a_group_is_one_team(write):
    rows = [("a", "x/1", "Équipe #1!"), ("b", "x/2", "=2"), ("c", "x/1", "Équipe #1!")]
    rows += [("d", "x/ttt-3", "三"), ("e", "x/ttt-4.git", ""), ("f", "x/ttt-4.git", "")]
    rows += [("g", "x/5", "组1"), ("h", "x/6", "队1")]
    teams = read_roster(write("class.csv", export(*rows, more=",Group Name")), playing=False)
    assert [team.team for team in teams] == ["Equipe_1", "2", "d", "ttt-4", "g", "h"]
    assert {(team.agent, team.branch) for team in teams} == {("", "HEAD")}


def test_flags_leave_filled_cells_and_the_teachers_own_entries_alone(write):
    rows = [("a", "x/a"), ("b", "x/b", "", "final"), ("Medium", "", "naive")]
    path = write("class.csv", export(*rows, more=",agent,branch"))
    a, b, medium = read_roster(path, Defaults(branch="main", dir="crate", adapter=True))
    assert (a.branch, a.dir, a.adapter, b.branch) == ("main", "crate", True, "final")
    assert (medium.agent, medium.repo, medium.dir, medium.build) == ("naive", "", "", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("identifier,github_username,github_id,name\nJo,jo,1,\n", "give `repo`, a pattern"),
        (export(("jo", "x/a"), ("Jo", "x/b")), "row 3: .* already in row 2"),
        (export(("../up", "x/a"), ("-1", "x/b")), "row 2: .*\n.*row 3: "),
    ],
    ids=["students", "twice", "names"],
)
def test_a_bad_export_names_the_cause(text, cause, write):
    with pytest.raises(InputError, match=cause):
        read_roster(write("class.csv", text), Defaults("agent.py"))


@pytest.mark.parametrize(
    "text",
    [
        "username\nann-lee\n2bo.b\n",
        "\ufeffClass of 2026\r\n\r\nUser Name;Email\r\n@ann-lee;a@b.c\r\n;\r\n2bo.b;\r\n",
        "identifier,github_username,github_id,name\nAnn,ann-lee,1,\nBo,2bo.b,2,\n",
        "team\nann-lee\n2bo.b\n",
        "username,agent\nann-lee,agent.py\n2bo.b,\n",
    ],
)
@pytest.mark.parametrize("placeholder", ["{username}", "{}", "{ Team }"])
def test_a_pattern_gives_each_user_a_repository(text, placeholder, write):
    teams = read_roster(write("class.csv", text), Defaults("agent.py", repo=f"x/{placeholder}.git"))
    assert [team[:4] for team in teams] == [
        (name, "agent.py", f"x/{name}.git", "tournament") for name in ("ann-lee", "2bo.b")
    ]


@pytest.mark.parametrize("group", ["team", "group_name"])
def test_a_pattern_joins_team_mates_and_spares_filled_cells_and_references(group, write):
    rows = f"username,{group},agent,repo,reference\na,Red\nb,Red\nc,Blue,,own\n"
    path = write("class.csv", rows + "Medium,Medium,naive\nHard,Hard,hard.py,,yes\n")
    teams = read_roster(path, Defaults("agent.py", repo=f"x/{{{group}}}"))
    assert [(team.team, team.repo) for team in teams] == [
        ("Red", "x/Red"),
        ("Blue", "own"),
        ("Medium", ""),
        ("Hard", ""),
    ]


@pytest.mark.parametrize(
    ("pattern", "user", "cause"),
    [
        ("x/all.git", "b", "`repo` must name a column .* such as {username}"),
        ("x/{login}", "b", "`repo` must name a column"),
        ("x/{username}", "../b", "row 3: the username '../b' cannot be part"),
        ("x/{username}", "", "row 3: the username '' cannot be part"),
    ],
)
def test_a_bad_pattern_or_user_name_is_refused(pattern, user, cause, write):
    path = write("class.csv", f"username,name\na,Ann\n{user},Bo\n")
    with pytest.raises(InputError, match=cause):
        read_roster(path, Defaults("agent.py", repo=pattern))


@pytest.mark.parametrize(("cell", "flag"), [("Solution", ""), ("heuristic:3", ""), ("", "naive")])
def test_a_built_in_agent_never_plays_under_a_teams_commit(cell, flag, write):
    path = write("roster.csv", f"team,agent,repo\nhouse,first\na,{cell},x/a\n")
    with pytest.raises(InputError, match=r"row 3: the agent .* is c3's own"):
        read_roster(path, Defaults(flag))
