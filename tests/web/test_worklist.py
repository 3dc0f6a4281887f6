from django.db import connection
from django.test.utils import CaptureQueriesContext

from cobbtrack.accounts.models import User
from measurements.models import Alert
from measurements.services.care import plans
from measurements.services.films import review
from measurements.services.intake import registry
from tests.films import days_ago, encoded, phantom


def listed(client, query=""):
    return [(item.badge, item.patient.mrn) for item in client.get(f"/?{query}").context["page"]]


def test_the_worklist_is_worst_first_and_can_be_narrowed(clinic):
    other = User.objects.create_user("other", is_surgeon=True)
    plans.set_follow_up(clinic.register("O-1", "Inés O'Brien"), days_ago(9), clinic.surgeon)
    clinic.measured(data=encoded(phantom(30)[0] * 0))
    clinic.measured()
    registry.amend(clinic.imported((190, 24), (10, 26), mrn="W-1"), clinic.staff, surgeon=other)
    clinic.imported((190, 22), (10, 30), mrn="H-1")
    client = clinic.browser("surgeon")
    assert listed(client) == [
        ("High", "H-1"),
        ("Watch", "W-1"),
        ("Unreviewed", "A-1"),
        ("Not measured", "A-1"),
        ("Overdue", "O-1"),
    ]
    assert (
        listed(client, "q=obrien+INES")
        == listed(client, "q=o-1+ines")
        == listed(client, "kind=overdue")
        == [("Overdue", "O-1")]
    )
    assert listed(client, f"surgeon={other.pk}") == [("High", "H-1"), ("Watch", "W-1")]


def test_query_counts_do_not_grow(clinic):
    client = clinic.browser("surgeon")

    def counts():
        counted = []
        for path in ("/", "/", "/patients/", clinic.patient.get_absolute_url()):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            counted.append(
                sum("django_session" not in query["sql"] and "SAVEPOINT" not in query["sql"] for query in queries)
            )
        return counted[1:]

    clinic.imported((900, 22), (800, 30))
    clinic.measured()
    before = counts()
    for number in range(12):
        clinic.imported((190, 22), (10, 30), mrn=f"P-{number}")
    clinic.imported((700, "surgery"), *((days, 20 + days % 7) for days in range(100, 600, 50)))
    review.accept(clinic.measured(40, 5), 1, clinic.surgeon)
    assert counts() == before


def test_closing_an_alert_offers_the_visit_that_is_planned(clinic):
    plans.set_follow_up(clinic.imported((190, 22), (10, 30)), days_ago(-14), clinic.surgeon)
    assert f'value="{days_ago(-14)}"' in clinic.browser("surgeon").get(Alert.objects.get().get_absolute_url()).text
