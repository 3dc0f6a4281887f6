from django.urls import path

from measurements.web.patient import page, printed

urlpatterns = [
    path("patients/<uuid:patient_id>/", page.patient, name="patient"),
    path("patients/<uuid:patient_id>/pulse/", page.patient_pulse, name="patient_pulse"),
    path("patients/<uuid:patient_id>/report/", printed.report, name="report"),
]
