import pytest
from support import DEMO, retag


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A small model of the demo corpus, with its rules."""
    path = tmp_path_factory.mktemp("model") / "demo.h5"
    retag("train", "--train", DEMO / "train.csv", "--rules", DEMO / "demo.rules", "--set", "hidden=24",
          "--set", "embedding=24", "--set", "buckets=256", "-o", path, fast=True)
    return path
