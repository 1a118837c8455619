import os

import pytest


@pytest.fixture(autouse=True)
def nothing_of_the_users(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("TENON_", "PYTHONPATH", "LD_LIBRARY"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("VK_ICD_FILENAMES", "/nonexistent")
    monkeypatch.chdir(tmp_path)
