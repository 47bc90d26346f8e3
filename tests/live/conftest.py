import pytest

from tests.support.scripted_table import Table


@pytest.fixture
def table(tmp_path, monkeypatch):
    return Table(tmp_path, monkeypatch)


@pytest.fixture
def game(table):
    table.next_game()
    return table
