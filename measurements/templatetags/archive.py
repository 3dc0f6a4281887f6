"""What templates need to know of the PACS."""

from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def pacs_address() -> str:
    return settings.PACS


@register.simple_tag
def own_ae_title() -> str:
    return settings.AE_TITLE
