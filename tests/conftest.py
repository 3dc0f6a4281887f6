import pytest
from hypothesis import settings as hypothesis_settings

from tests.clinic import Clinic
from tests.sites import Site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reader():
    from measurements.network.reader import FilmReader

    return FilmReader()


@pytest.fixture
def clinic(db, request, settings, tmp_path):
    settings.STORAGES = {
        **settings.STORAGES,
        "default": {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "films"}},
    }
    return Clinic(request)


@pytest.fixture
def new_site(tmp_path):
    """Makes sites of real processes, each with its own folder, database and broker."""
    sites = []

    def make(**environment):
        sites.append(Site(tmp_path / f"site-{len(sites)}", **environment))
        return sites[-1]

    yield make
    for site in sites:
        site.close()
