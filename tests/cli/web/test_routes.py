import http.client
import json
from urllib.parse import quote, urlsplit

import psutil
import pytest

from support import wait_until


def send(server, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(server[0]).netloc)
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
        ("/api/review", {"body": b"\xff["}, 400),
        ("/static/../server.py", {}, 404),
    ],
)
def test_refusals_are_json_errors(server, path, options, status):
    given, body = answer(server, path, **options)
    assert (given, list(body)) == (status, ["error"])


def test_a_large_request_is_refused_unread(server):
    connection = send(server, "/api/review", b"", **{"Content-Length": "70000"})
    assert connection.getresponse().status == 413


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server[1].pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


def test_leaving_stops_a_search_and_others_are_served_meanwhile(server):
    process = psutil.Process(server[1].pid)
    assert answer(server, "/api/query?position=3&connect=4&time=1")[1]["exact"] is False
    slow = send(server, "/api/query?position=3&connect=4")
    wait_until(lambda: process.cpu_percent(0.3) > 20)
    assert answer(server, "/api/query?position=1")[1]["best"] == "1"
    slow.close()
    wait_until(lambda: process.cpu_percent(0.3) < 5, 15)  # Left alone, it would think for 30 s.
