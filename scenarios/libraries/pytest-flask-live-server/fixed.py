import pytest
from flask import Flask


@pytest.fixture(scope="session")
def app():
    return Flask("shop")


def test_an_unknown_page(client):
    assert client.get("/gone").status_code == 404
