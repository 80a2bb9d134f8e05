"""One browser serves all tests of a worker."""
import pytest

from support.chromium import Chromium


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    browser = Chromium(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium):
    """Whatever a test does with it, the page may neither fail nor ask for anything."""
    chromium.resize()
    yield chromium
    chromium.settle()
    assert chromium.problems() == []
