from django.urls import path

from measurements.web.archive import connection, priors, withdrawn

urlpatterns = [
    path("patients/<uuid:patient_id>/priors/", priors.studies, name="priors"),
    path("patients/<uuid:patient_id>/priors/fetch/", priors.fetch, name="fetch_priors"),
    path("patients/<uuid:patient_id>/priors/progress/", priors.progress, name="fetch_progress"),
    path("patients/<uuid:patient_id>/withdrawn-reports/", withdrawn.withdrawn_reports, name="withdrawn_reports"),
    path("administration/pacs/", connection.check, name="test_pacs"),
]
