from django.urls import path

from measurements.web.administration import audit, background, policy

urlpatterns = [
    path("administration/", background.status_page, name="status"),
    path("administration/policy/", policy.policy, name="policy"),
    path("administration/audit/", audit.audit_trail, name="audit"),
    path("administration/deliveries/", background.deliveries, name="deliveries"),
    path("administration/deliveries/<uuid:delivery_id>/resend/", background.resend, name="resend"),
    path("administration/webhooks/<uuid:webhook_id>/remove/", background.remove_webhook, name="remove_webhook"),
]
