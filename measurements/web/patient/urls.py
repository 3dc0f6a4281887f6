from django.urls import path

from measurements.web.patient import lenke, page, printed, pulse

urlpatterns = [
    path("patients/<uuid:patient_id>/", page.patient, name="patient"),
    path("patients/<uuid:patient_id>/pulse/", pulse.patient_pulse, name="patient_pulse"),
    path("patients/<uuid:patient_id>/report/", printed.report, name="report"),
    path("patients/<uuid:patient_id>/family-sheet/", printed.family_sheet, name="family_sheet"),
    path("patients/<uuid:patient_id>/trend/<slug:code>/", page.parameter_trend, name="parameter_trend"),
    path("patients/<uuid:patient_id>/lenke/", lenke.lenke, name="lenke"),
]
