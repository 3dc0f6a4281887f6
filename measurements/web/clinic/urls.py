from django.urls import path

from measurements.web.clinic import alerts, care, clinic_list, lists, patients, presence, rows, visit, worklist

urlpatterns = [
    path("", worklist.worklist, name="worklist"),
    path("pulse/", worklist.worklist_pulse, name="worklist_pulse"),
    path("clinic/pulse/", rows.list_pulse, name="list_pulse"),
    path("clinic/", clinic_list.clinic_list, name="clinic_list"),
    path("clinic/needs-a-plan/", lists.needs_a_plan, name="needs_a_plan"),
    path("clinic/no-next-visit/", lists.no_next_visit, name="no_next_visit"),
    path("alerts/<uuid:alert_id>/", alerts.alert, name="alert"),
    path("patients/", patients.patient_list, name="patients"),
    path("patients/<uuid:patient_id>/presence/", presence.patient_presence, name="patient_presence"),
    path("patients/<uuid:patient_id>/visit/", visit.visit, name="visit"),
    path("patients/<uuid:patient_id>/visit/usual/", visit.usual_visit, name="usual_visit"),
    path("patients/<uuid:patient_id>/operation/", care.operation, name="operation"),
    path("patients/<uuid:patient_id>/operation/<uuid:treatment_id>/", care.operation, name="operation"),
    path("patients/<uuid:patient_id>/brace/", care.brace, name="brace"),
    path("patients/<uuid:patient_id>/brace/<uuid:treatment_id>/", care.brace, name="brace"),
    path("patients/<uuid:patient_id>/growth/", care.new_growth, name="growth"),
    path("patients/<uuid:patient_id>/growth/<uuid:entry_id>/", care.edit_growth, name="edit_growth"),
    path("patients/<uuid:patient_id>/follow-up/", care.follow_up, name="follow_up"),
]
