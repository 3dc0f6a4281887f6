import pytest

from tests.exchange.archives import Archive


@pytest.fixture
def archive(settings):
    with Archive() as archive:
        settings.PACS = archive.address
        yield archive
