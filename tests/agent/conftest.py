import pytest

from support.store import Store


@pytest.fixture
def store():
    with Store() as running:
        yield running
