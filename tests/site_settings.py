"""The settings of the real processes that tests start: the product's own, with less waiting."""

from django.conf.global_settings import PASSWORD_HASHERS as USUAL_HASHERS

from cobbtrack.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", *USUAL_HASHERS]
