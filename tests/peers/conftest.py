"""Fixtures for the comparisons with other people's software."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build() -> Path:
    """The build folder: it holds `yoco`, and the C drivers under tests/peers."""
    return Path(os.environ.get("BUILD", "build")).resolve()


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder of outside files. A test that needs it is skipped without it."""
    folder = os.environ.get("DATA", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("DATA does not name a folder")
    return Path(folder).resolve()
