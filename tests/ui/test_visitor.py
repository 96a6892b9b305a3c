from types import SimpleNamespace

import pytest
from streamlit import config

from rbmcore.ui import visitor

OWN_MACHINE = {"server.address": "127.0.0.1", "server.allowedHosts": ["localhost", "127.0.0.1"]}


@pytest.mark.parametrize(
    ("options", "apart"),
    [
        ({}, False),
        ({"server.corsAllowedOrigins": ["http://localhost:3000"]}, False),
        ({"server.address": "192.168.1.20"}, True),
        ({"server.address": None}, True),
        ({"server.allowedHosts": ["localhost", "lab.example.org"]}, True),
        ({"server.allowedHosts": ["*"]}, True),
        ({"server.allowedHosts": []}, True),
        ({"server.corsAllowedOrigins": ["https://lab.example.org"]}, True),
        ({"server.enableCORS": False}, True),
        ({"browser.serverAddress": "lab.example.org"}, True),
    ],
)
def test_visitors_are_kept_apart_once_others_can_reach_the_server(options, apart, monkeypatch):
    options = OWN_MACHINE | options
    monkeypatch.setattr(visitor.runtime, "exists", lambda: True)
    monkeypatch.setattr(visitor.st, "get_option", lambda name: options.get(name, config.get_option(name)))
    assert visitor.is_private() is apart
    monkeypatch.setenv("RBMCORE_PRIVATE", str(not apart))
    assert visitor.is_private() is not apart


@pytest.mark.parametrize(
    ("headers", "apart"),
    [
        ({"Host": "localhost:8501", "Origin": "http://localhost:8501"}, False),
        ({"Host": "[::1]:8501", "Origin": "http://[::1]:8501"}, False),
        ({"Host": "127.0.0.1:8501", "Origin": "http://192.168.1.20"}, True),  # nginx's default
        ({"Host": "127.0.0.1:8501", "Origin": "http://127.0.0.1:8080"}, True),
        ({"Host": "localhost:8501", "Origin": "http://localhost:8501", "X-Forwarded-For": "10.0.0.7"}, True),
        ({"Host": "localhost:8501"}, True),
    ],
)
def test_a_visitor_is_kept_apart_unless_plainly_local(headers, apart, monkeypatch):
    monkeypatch.setattr(visitor.runtime, "exists", lambda: True)
    monkeypatch.setattr(visitor.st, "get_option", lambda name: OWN_MACHINE.get(name, config.get_option(name)))
    monkeypatch.setattr(visitor.st, "context", SimpleNamespace(headers=headers))
    assert visitor.is_private() is apart
