from django.urls import path

from measurements.web.archive import withdrawn

urlpatterns = [
    path("patients/<uuid:patient_id>/withdrawn-reports/", withdrawn.withdrawn_reports, name="withdrawn_reports"),
]
