"""How forms look, and how one that was left open meets a colleague's change."""

import json
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.utils.html import format_html
from django.utils.safestring import SafeString

SEEN = "seen"
CLASH = (
    "A colleague changed this while your page was open: it is now {}. "
    "Nothing was saved. Save again to replace that with yours."
)


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class DayField(forms.DateField):
    """The browser's date picker, which always sends year-month-day."""

    def __init__(self, **options: Any) -> None:
        super().__init__(input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


def _as_sent(field: forms.Field, value: Any) -> str:
    """A field's value as a browser would send it."""
    if isinstance(field.widget, forms.CheckboxInput):
        return "on" if value else ""
    shown = field.widget.format_value(field.prepare_value(value))
    if isinstance(shown, list):  # a select's
        return shown[0] if shown else ""
    return (shown or "").replace("\r\n", "\n").strip()


def _is_same(field: forms.Field, one: str, other: str) -> bool:
    try:
        return one == other or bool(field.to_python(one) == field.to_python(other))
    except forms.ValidationError:
        return False


def _in_words(field: forms.Field, sent: str) -> str:
    if isinstance(field.widget, forms.CheckboxInput):
        return "ticked" if sent else "not ticked"
    labels = {str(value): label for value, label in getattr(field.widget, "choices", ())}
    return f"“{labels.get(sent, sent)}”" if sent else "empty"


class EditForm(forms.BaseForm):
    """Mix in before Form or ModelForm, and give it the record as it is now, as `initial` or `instance`.

    The page carries the values that it was opened with. A field that the person left alone takes the record's present
    value, so a colleague's change stays. A field that both have changed is an error once: it shows the colleague's
    value and keeps what was typed. Each field must have one value.
    """

    def _present_values(self) -> dict[str, str]:
        return {
            bound.name: _as_sent(bound.field, bound.initial)
            for bound in self
            if not (bound.is_hidden or bound.field.disabled)
        }

    def _seen_values(self) -> dict[str, str]:
        try:
            return {name: str(value) for name, value in json.loads(self.data.get(self.add_prefix(SEEN), "")).items()}
        except (ValueError, AttributeError):
            return {}

    @property
    def seen_input(self) -> SafeString:
        """Part of `{{ form }}`. A page that lays out its fields itself must include it."""
        values = json.dumps(self._present_values())
        return format_html('<input type="hidden" name="{}" value="{}">', self.add_prefix(SEEN), values)

    @property
    def changes(self) -> dict[str, Any]:
        """The cleaned values that differ from the record's."""
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def full_clean(self) -> None:
        clashes = self._take_in_colleagues_changes() if self.is_bound else {}
        super().full_clean()
        for name, present in clashes.items():
            self.add_error(name, CLASH.format(_in_words(self.fields[name], present)))

    def _take_in_colleagues_changes(self) -> dict[str, str]:
        """Gives the present values of the fields that both have changed."""
        seen, clashes = self._seen_values(), {}
        self.data = data = self.data.copy()  # type: ignore[attr-defined]
        for name, present in self._present_values().items():
            field = self.fields[name]
            typed = _as_sent(field, self[name].data)
            if name not in seen or _is_same(field, seen[name], present):
                continue
            if _is_same(field, typed, seen[name]):
                data[self.add_prefix(name)] = present
            elif not _is_same(field, typed, present):
                clashes[name] = present
        return clashes
