"""The REST API and its reference."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["measurements.api.access.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["measurements.api.access.TokenMayDoThis"],
    "DEFAULT_THROTTLE_CLASSES": ["measurements.api.access.TokenThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "measurements.api.paging.Pages",
    "DEFAULT_SCHEMA_CLASS": "measurements.api.schema.Schema",
    "EXCEPTION_HANDLER": "measurements.api.errors.problem_response",
    "COERCE_DECIMAL_TO_STRING": False,
    "URL_FORMAT_OVERRIDE": None,
}


SPECTACULAR_SETTINGS = {
    "TITLE": "CobbTrack API",
    "DESCRIPTION": "Cobb angles, trends and alerts. CobbTrack is not a cleared medical device.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "deepLinking": True},
    "POSTPROCESSING_HOOKS": [],
}
