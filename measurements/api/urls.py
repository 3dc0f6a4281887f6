from csp.decorators import csp_update
from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from measurements.api import views

router = SimpleRouter(use_regex_path=False)
router.register("patients", views.Patients, "patient")
router.register("studies", views.Studies, "study")
router.register("radiographs", views.Radiographs, "radiograph")
router.register("measurements", views.Measurements, "measurement")
router.register("treatments", views.Treatments, "treatment")
router.register("alerts", views.Alerts, "alert")

# Swagger UI styles itself inline. These two are open to all, and hold no patient's data.
docs = csp_update({"style-src": ["'unsafe-inline'"]})(SpectacularSwaggerSplitView.as_view(url_name="api_schema"))
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="api_schema"),
    path("docs/", docs, name="api_docs"),
    *router.urls,
]
