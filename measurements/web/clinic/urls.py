from django.urls import path

from measurements.web.clinic import alerts, care, lists, patients, rows, worklist

urlpatterns = [
    path("patients/<uuid:patient_id>/operation/", care.operation, name="operation"),
    path("patients/<uuid:patient_id>/operation/<uuid:treatment_id>/", care.operation, name="operation"),
    path("patients/<uuid:patient_id>/brace/", care.brace, name="brace"),
    path("patients/<uuid:patient_id>/brace/<uuid:treatment_id>/", care.brace, name="brace"),
    path("patients/<uuid:patient_id>/growth/", care.growth, name="growth"),
    path("patients/<uuid:patient_id>/follow-up/", care.follow_up, name="follow_up"),
    path("", worklist.worklist, name="worklist"),
    path("pulse/", rows.pulse, name="worklist_pulse"),
    path("patients/<uuid:patient_id>/presence/", rows.patient_presence, name="patient_presence"),
    path("alerts/<uuid:alert_id>/", alerts.alert, name="alert"),
    path("alerts/<uuid:alert_id>/acknowledge/", alerts.acknowledge_alert, name="acknowledge_alert"),
    path("alerts/<uuid:alert_id>/close/", alerts.close_alert, name="close_alert"),
    path("patients/", patients.patient_list, name="patients"),
    path("clinic/", lists.clinic_list, name="clinic_list"),
    path("clinic/needs-a-plan/", lists.needs_a_plan, name="needs_a_plan"),
    path("clinic/no-next-visit/", lists.no_next_visit, name="no_next_visit"),
    path("patients/<uuid:patient_id>/visit/", care.growth, name="visit"),
]
