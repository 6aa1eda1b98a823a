import http.client
import json
import signal
import sys
from urllib.parse import quote, urlsplit

import psutil
import pytest

from c3.cli.web import turns
from c3.solver import parse
from support import TESTS, wait_until

STALLED = TESTS / "browsing/stalled_c3.py"
FORCED = "position=06060&connect=4&rows=7&cols=7"  # All moves but 0 lose at once.
HARDEST = "position=&connect=4&rows=7&cols=7"  # Its moves take minutes of search.


def send(server, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(server[0]).netloc, timeout=120)
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection


def answer(server, path, **options):
    response = send(server, path, **options).getresponse()
    return response.status, json.load(response)


@pytest.mark.parametrize(
    "position", [".../.#./.O.", "XXX/OOX/OOX", "....W/WW.../.W.../...../..W.."]
)
def test_query_answers_as_the_command_does(server, c3, position):
    [expected] = c3("query --json", position).json
    assert answer(server, f"/api/query?position={quote(position)}") == (200, expected)


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        ("/api/query?position=0", {"Host": "rebound.example"}, 400),
        ("/api/query?position=0", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("/api/query?position=.../.O./...", {}, 400),
        ("/api/query?position=0&rows=x", {}, 400),
        ("/api/line?position=0&moves=0+0+0", {}, 400),
        ("/api/move?position=0&agent=cmd:true", {}, 400),
        ("/api/move?position=0&agent=agent.py", {}, 400),
        ("/api/move?position=0&agent=heuristic:12", {}, 400),
        ("/api/values?position=9", {}, 400),
        ("/api/pruning?position=0&rows=7&cols=7&depth=9", {}, 400),
        ("/api/review", {"body": b"\xff["}, 400),
        ("/static/../server.py", {}, 404),
    ],
)
def test_refusals_are_json_errors(server, path, options, status):
    given, body = answer(server, path, **options)
    assert (given, list(body)) == (status, ["error"])


def test_a_search_that_is_not_proven_in_time_is_no_fault_of_the_request(stalled_server):
    assert answer(stalled_server, f"/api/pruning?{HARDEST}&depth=1&time=1")[0] == 422


def test_a_large_request_is_refused_unread(server):
    connection = send(server, "/api/review", b"", **{"Content-Length": "70000"})
    assert connection.getresponse().status == 413


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server[1].pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.slow
def test_leaving_stops_a_search_and_others_are_served_meanwhile(server):
    process = psutil.Process(server[1].pid)
    assert answer(server, f"/api/query?{HARDEST}&time=1")[1]["exact"] is False
    slow = send(server, f"/api/query?{HARDEST}")
    wait_until(lambda: process.cpu_percent(0.3) > 20)
    assert answer(server, "/api/query?position=1")[1]["best"] == "1"
    slow.close()
    wait_until(lambda: process.cpu_percent(0.3) < 5, 15)  # Left alone, it would think for 30 s.


def test_easy_values_do_not_wait_for_a_hard_one(stalled_server):
    connection = send(stalled_server, f"/api/values?{FORCED}")
    socket, stream = connection.sock, connection.getresponse()
    easy = [json.loads(stream.readline()) for _ in range(6)]
    assert easy == [{move: {"score": 1, "plies": 2}} for move in "123456"]
    socket.settimeout(0.2)
    with pytest.raises(TimeoutError):
        stream.readline()  # The answer is still open, for move 0.
    stream.close()


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_a_search(start_server):
    server = _, process = start_server()
    answer(server, f"/api/query?{HARDEST}&time=1")  # Loads the search.
    slow = send(server, f"/api/query?{HARDEST}")
    wait_until(lambda: psutil.Process(process.pid).cpu_percent(0.2) > 5)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0
    with pytest.raises(ConnectionError):
        slow.getresponse()  # It was cut off: the search did not get to end.


@pytest.mark.parametrize("position", ["020", "XO./.../...", "XXX/OO./...", "W.../.X../..../O..W"])
def test_the_streamed_values_are_those_of_query(server, position):
    _, whole = answer(server, f"/api/query?position={position}")
    lines = send(server, f"/api/values?position={position}").getresponse().readlines()
    streamed = [item for line in lines for item in json.loads(line).items()]
    expected = [(one.pop("move"), one) for one in whole["moves"]]
    expected.append(("own", {"score": whole["score"], "plies": whole["plies"]}))
    assert sorted(streamed) == sorted(expected)


def test_query_takes_the_users_tokens_and_names_the_flags_for_a_doubt(server):
    _, body = answer(server, "/api/query?position=O../.X./..O&first=O")
    assert (body["position"], body["tokens"]) == ("X../.O./..X", ["O", "X"])
    status, body = answer(server, "/api/query?position=000221211")
    assert (status, body["error"].endswith("--game connect or --game tictactoe")) == (400, True)


def test_a_line_that_the_clock_cuts_short_is_not_whole(stalled_server):
    status, line = answer(stalled_server, f"/api/best-line?{HARDEST}&time=0")
    assert (status, line) == (200, {"moves": [], "is_whole": False})


def test_requests_that_wait_for_a_compiler_hold_up_no_other(start_server):
    server = start_server(program=[sys.executable, "-P", STALLED, "--compiling"])
    for _ in range(20):  # More than the server has threads.
        waiting = send(server, f"/api/values?{HARDEST}")
        assert len(answer(server, f"/api/options?{HARDEST}")[1]["options"]) == 7
        waiting.close()


def test_the_server_runs_no_pasted_code(server, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    assert answer(server, "/api/check?position=0", body=code)[0] == 404
    assert answer(server, "/api/move?position=0&agent=pasted", body=code)[0] == 400
    assert not (tmp_path / "ran").exists()


def test_who_wins_is_told_while_the_distance_is_open(monkeypatch, searcher):
    monkeypatch.setattr(turns, "TRIES_MS", ())  # As if no exact value came.
    parts = turns.facts_as_proven(searcher, parse("020"), 600_000, lambda: False)
    proven = {subject: fact for part in parts for subject, fact in part.items()}
    assert proven == {None: (-1, -1), 0: (-1, -1), 1: (1, 1), 2: (1, 1)}
