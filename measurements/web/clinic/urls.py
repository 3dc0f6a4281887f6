from django.urls import path

from measurements.web.clinic import care, lists, worklist

urlpatterns = [
    path("patients/<uuid:patient_id>/operation/", care.operation, name="operation"),
    path("patients/<uuid:patient_id>/operation/<uuid:treatment_id>/", care.operation, name="operation"),
    path("patients/<uuid:patient_id>/brace/", care.brace, name="brace"),
    path("patients/<uuid:patient_id>/brace/<uuid:treatment_id>/", care.brace, name="brace"),
    path("patients/<uuid:patient_id>/growth/", care.growth, name="growth"),
    path("patients/<uuid:patient_id>/follow-up/", care.follow_up, name="follow_up"),
    path("", worklist.worklist, name="worklist"),
    path("pulse/", worklist.worklist_pulse, name="worklist_pulse"),
    path("alerts/<uuid:alert_id>/", worklist.alert, name="alert"),
    path("alerts/<uuid:alert_id>/acknowledge/", worklist.acknowledge_alert, name="acknowledge_alert"),
    path("alerts/<uuid:alert_id>/close/", worklist.close_alert, name="close_alert"),
    path("patients/", lists.patient_list, name="patients"),
]
