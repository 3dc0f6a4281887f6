from django.urls import path

from measurements.web.records import downloads, erasing, history, merging

urlpatterns = [
    path("patients/<uuid:patient_id>/merge/", merging.merge_patient, name="merge_patient"),
    path("patients/<uuid:patient_id>/export/", downloads.export_patient, name="export_patient"),
    path("patients/<uuid:patient_id>/erase/", erasing.erase_patient, name="erase_patient"),
    path("films/<uuid:film_id>/original/", downloads.original, name="original"),
    path("patients/import/", history.import_history, name="import_history"),
    path("patients/cohort/", downloads.cohort, name="cohort"),
    path("patients/training-set/", downloads.training_set, name="training_set"),
]
