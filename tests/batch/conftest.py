"""What the batch tests share."""

import pytest

from tests.support.fake_archive import Archive


@pytest.fixture
def archive(monkeypatch, tmp_path):
    return Archive(monkeypatch, tmp_path)
