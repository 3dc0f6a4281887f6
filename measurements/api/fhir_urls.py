from django.urls import path, re_path

from measurements.api.fhir import views

urlpatterns = [
    re_path(r"^metadata/?$", views.Metadata.as_view(), name="fhir_metadata"),
    re_path(r"^(?P<kind>[A-Za-z]+)/?$", views.Search.as_view(), name="fhir_search"),
    path("<str:kind>/_search", views.SearchByPost.as_view(), name="fhir_search_by_post"),
    path("<str:kind>/<uuid:pk>", views.Read.as_view(), name="fhir_read"),
]
