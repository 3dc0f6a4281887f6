from django.urls import path

from measurements.web.viewer import comparing, film

urlpatterns = [
    path("patients/<uuid:patient_id>/compare/", film.compare, name="compare"),
    path("films/<uuid:film_id>/", film.film, name="film"),
    path("films/<uuid:film_id>/thumbnail/", film.thumbnail, name="thumbnail"),
    path("films/<uuid:film_id>/sign-off/", film.sign_off, name="sign_off"),
    path("films/<uuid:film_id>/reference/", comparing.choose_reference, name="choose_reference"),
    path("studies/<uuid:study_id>/", film.study, name="study"),
    path("pictures/<uuid:measurement_id>/", film.picture, name="picture"),
    path("curves/<uuid:curve_id>/link/", comparing.relink_curve, name="relink_curve"),
]
