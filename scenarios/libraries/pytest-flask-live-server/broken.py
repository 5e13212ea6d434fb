import http.client

import pytest
from flask import Flask


@pytest.fixture(scope="session")
def app():
    return Flask("shop")


def test_an_unknown_page(live_server):
    connection = http.client.HTTPConnection(live_server.host, live_server.port)
    connection.request("GET", "/gone")
    assert connection.getresponse().status == 404
