"""Parameters, by REST and FHIR."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from measurements.services.films import amending
from tests.api.laterals import lateral, measure_lateral
from tests.api.test_fhir import found
from tests.api.test_rest import post
from tests.films import days_ago, dicom

SCALED = {"PixelSpacing": [0.5, 0.5]}


def by_code(record):
    return {parameter["code"]: parameter for parameter in record["parameters"]}


def add_fusion(api, patient):
    fusion = {"patient": str(patient.pk), "kind": "operation", "started_on": str(days_ago(99))}
    return post(api, "treatments", {**fusion, "procedure": "posterior_fusion"}).json()["id"]


def set_levels(api, operation, upper, lower):
    levels = {"upper_level": upper, "lower_level": lower}
    assert api.patch(f"/api/v1/treatments/{operation}/", levels, "application/json").status_code == 200


def test_a_study_its_film_and_its_measurement_give_the_same_parameters(clinic):
    api, film = clinic.api(), clinic.measured(data=dicom(**SCALED))
    paths = (f"studies/{film.study_id}", f"radiographs/{film.pk}", f"measurements/{film.current_id}")
    study, *others = (by_code(api.get(f"/api/v1/{path}/").json()) for path in paths)
    assert others == [study, study] and set(study["t1_tilt"]) == {"code", "value", "unit"}
    translation = study["apical_translation"]
    assert (translation["unit"], translation["scale"], translation["curve"]) == (
        "mm",
        "pixel_spacing",
        film.curves[0].id,
    )


def test_a_film_with_no_scale_has_no_lengths(clinic):
    film = clinic.api().get(f"/api/v1/radiographs/{clinic.measured().pk}/").json()
    assert {parameter["unit"] for parameter in film["parameters"]} == {"deg"}


def test_lists_make_no_query_for_each_row(clinic):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for path in ("patients", "studies", "radiographs", "measurements"):
                api.get(f"/api/v1/{path}/")
            for kind in ("Observation", "DiagnosticReport"):
                api.get(f"/fhir/{kind}")
        return len(captured)

    api = clinic.api()
    clinic.measured()
    few = queries()
    clinic.measured(patient=clinic.register("B-2", "Bo Berg"), data=dicom(mrn="B-2", name="Bo Berg"))
    clinic.measured(32, 100)
    assert queries() == few


def test_the_trend_has_each_parameter_over_time(clinic):
    films = [clinic.measured(angle, days, dicom(angle, **SCALED)) for angle, days in ((20, 200), (32, 10))]
    trend = clinic.api().get(f"/api/v1/patients/{clinic.patient.pk}/trend/").json()
    series = by_code(trend)
    assert [point["radiograph"] for point in series["t1_tilt"]["points"]] == [str(film.pk) for film in films]
    assert series["apical_translation"]["tracking_id"] == trend["curves"][0]["tracking_id"]


def test_pollers_hear_of_parameters_that_an_operations_levels_change(clinic):
    api, film = clinic.api(), clinic.measured()
    operation, since = add_fusion(api, clinic.patient), timezone.now().isoformat()
    set_levels(api, operation, "T4", "L1")
    for path in ("studies", "radiographs", "measurements"):
        [record] = api.get(f"/api/v1/{path}/", {"updated_since": since}).json()["results"]
        assert by_code(record)["liv_tilt"]["levels"] == "L1"
    [first] = found(api, "Observation", "code=liv_tilt")
    set_levels(api, operation, "T4", "L3")
    [second] = found(api, "Observation", f"code=liv_tilt&_lastUpdated=gt{first['meta']['lastUpdated']}")
    assert second["id"] == first["id"] and second["valueQuantity"] != first["valueQuantity"]
    amending.void(film, "Blurred", clinic.staff)
    assert {observation["status"] for observation in found(api, "Observation")} == {"entered-in-error"}


def test_each_parameter_is_an_observation_of_the_studys_report(clinic):
    api, film = clinic.api(), clinic.measured(data=dicom(**SCALED))
    results = api.get(f"/fhir/DiagnosticReport/{film.study_id}").json()["result"]
    cobb, *others = (api.get(f"/fhir/{result['reference']}").json() for result in results)
    served = api.get(f"/api/v1/radiographs/{film.pk}/").json()["parameters"]
    assert [(each["code"]["coding"][0]["code"], each["valueQuantity"]["value"]) for each in others] == [
        (parameter["code"], parameter["value"]) for parameter in served
    ]
    assert (
        found(api, "Observation", "code=285285000")
        == found(api, "Observation", "code=http://snomed.info/sct|")
        == [cobb]
    )
    [offset] = found(api, "Observation", "code=urn:cobbtrack:parameter|t1_l5_offset")
    assert offset["valueQuantity"]["code"] == "mm" and offset["component"][-1]["valueString"] == "pixel_spacing"


def test_a_lateral_film_has_parameters_and_no_angle(clinic):
    api, film = clinic.api(), lateral(clinic)
    assert api.get(f"/api/v1/measurements/{film.current_id}/").json()["is_voided"]
    measure_lateral(clinic, film)
    served = api.get(f"/api/v1/radiographs/{film.pk}/").json()
    assert (served["view"], served["is_lateral"], served["major_angle"]) == ("lateral", True, None)
    assert by_code(served)["pelvic_incidence"] == {"code": "pelvic_incidence", "value": 52, "unit": "deg"}
    measurement = api.get(f"/api/v1/measurements/{served['measurement']}/").json()
    assert measurement["is_voided"] and measurement["parameters"] == served["parameters"]
    assert found(api, "Observation", "code=285285000") == []
    assert api.get(f"/fhir/DiagnosticReport/{film.study_id}").json()["status"] == "final"


def test_an_alert_on_a_parameter_gives_a_reader_of_curve_findings_nothing_new(clinic):
    api = clinic.api()
    set_levels(api, add_fusion(api, clinic.patient), "T4", "L1")
    for days, angle in ((90, 2), (10, 20)):
        measure_lateral(clinic, lateral(clinic, days), junctional_deg=angle)
    [alert] = api.get("/api/v1/alerts/", {"subject": "parameter"}).json()["results"]
    [finding] = alert["parameter_findings"]
    assert (alert["findings"], finding["code"], finding["value"]) == ([], "junctional_angle", 20)
    assert found(api, "Flag", "status=active")[0]["code"]["coding"][0]["code"] == "junctional_kyphosis"
    assert api.get("/api/v1/alerts/", {"subject": "curve"}).json()["results"] == []
