"""The stage's websocket, on a loopback server of its own."""

import json
import threading
import time

import pytest
import uvicorn
from starlette.applications import Starlette
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from benchmarks.serving import free_port
from rbmcore.live.runner import LiveRun
from rbmcore.stage.feed import Showing
from rbmcore.stage.lab_view import LabView
from rbmcore.training.run import Run
from rbmcore.ui import stage_routes
from rbmcore.ui.visitor import COOKIE
from tests.saved_runs import same_weights, tiny

ORIGIN, TOKEN, NEXT = "http://lab.localhost", "a" * 32, json.dumps({"next": True})


@pytest.fixture(scope="module")
def address():
    port, app = free_port(), Starlette(routes=stage_routes.routes())
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="warning"))
    (thread := threading.Thread(target=server.run)).start()
    while not server.started:
        time.sleep(0.01)
    yield f"ws://127.0.0.1:{port}{stage_routes.socket_path()}"
    server.should_exit = True
    thread.join()


@pytest.fixture
def outlet(digits):
    showing = Showing(LiveRun(Run(digits, tiny(digits))), LabView(), "mine")
    return stage_routes.Outlet(showing, ORIGIN, TOKEN, has_cookie=True)


def opened(address, origin=ORIGIN, token=TOKEN):
    return connect(address, origin=origin, additional_headers={"Cookie": f"{COOKIE}={token}"}, proxy=None)


def scene(socket):
    data = socket.recv(30)
    return json.loads(data[4 : 4 + int.from_bytes(data[:4], "little")])


@pytest.mark.parametrize("origin", ["http://other.localhost", "http://lab.localhost:81", "null"])
def test_another_origin_is_refused(address, outlet, origin):
    with pytest.raises(InvalidStatus), opened(address, origin):
        pass


@pytest.mark.parametrize("wrong", ["key", "cookie", "request"])
def test_a_run_goes_only_to_its_own_visitor(address, outlet, wrong):
    token = "b" * 32 if wrong == "cookie" else TOKEN
    with opened(address, token=token) as socket, pytest.raises(ConnectionClosedError, match="policy"):
        socket.send("0" * 32 if wrong == "key" else outlet.key)
        socket.send('{"next": true, "epoch": "soon"}' if wrong == "request" else NEXT)
        socket.recv(30)


def test_a_browser_that_keeps_no_cookies_is_known_by_the_key_until_one_shows_the_cookie(outlet):
    outlet.has_cookie = False
    assert [outlet.admits(ORIGIN, cookie) for cookie in (None, TOKEN, None)] == [True, True, False]
    assert not outlet.admits(None, TOKEN)


def test_scenes_are_skipped_while_the_browser_is_not_ready_and_watching_changes_no_weight(
    address, outlet, digits
):
    live = outlet.showing.live
    with opened(address) as socket:
        socket.send(outlet.key)
        socket.send(NEXT)
        assert scene(socket)["status"]["epoch"] == 0
        live.speed = 20
        live.play()
        socket.send(json.dumps({"next": True, "row": 0, "epoch": 0}))
        scene(socket)
        while live.busy:
            time.sleep(0.01)
        with pytest.raises(TimeoutError):
            socket.recv(0.1)
        socket.send(NEXT)
        assert scene(socket)["status"]["activity"] == "Finished"
    assert same_weights(live.snapshot(), Run(digits, tiny(digits)).train())
