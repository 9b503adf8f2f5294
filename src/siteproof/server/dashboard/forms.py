"""Forms: reading what was sent, and showing it again, with the reasons, if it is refused."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Self, TypeVar

from fastapi import Depends, Request
from markupsafe import Markup, escape
from pydantic import BaseModel, ValidationError

from siteproof.model.errors import SiteproofError
from siteproof.server.dashboard.drafts import SAVED_PREFIX
from siteproof.server.errors import FieldError, field_error_from, with_server_advice

Model = TypeVar("Model", bound=BaseModel)

_GROUPED_DIGITS = re.compile(r"\d{1,3}([, ]\d{3})+")


class Submission:
    """The fields that a form sent. As a context manager, it catches a refusal, so that the form is shown again."""

    def __init__(self, typed: Mapping[str, str]) -> None:
        self.typed = typed
        self.error: SiteproofError | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, SiteproofError) and error.code != "not_found":
            self.error = with_server_advice(error)
        return self.error is not None

    def text(self, name: str) -> str | None:
        return self.typed.get(name, "").strip() or None

    def number(self, name: str) -> str | None:
        """Return a field's text without digit separators, since people write 10,000. A model parses it."""
        text = self.text(name)
        return re.sub("[, ]", "", text) if text and _GROUPED_DIGITS.fullmatch(text) else text

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.typed.get(name, "").splitlines() if line.strip()]

    def is_on(self, name: str) -> bool:
        return bool(self.typed.get(name))

    def read(self, model: type[Model], *names: str, **values: Any) -> Model:
        """Build a model from the text fields in `names` and from `values`. Whatever is blank is left out."""
        values |= {name: self.text(name) for name in names}
        return validated(model, {name: value for name, value in values.items() if value is not None})


def validated(model: type[Model], values: Mapping[str, Any]) -> Model:
    """Build a model from values, or raise FieldError."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise field_error_from(error.errors()) from None


async def _submission(request: Request) -> Submission:
    fields = request.query_params if request.method == "GET" else await request.form()
    sent = request.state.sent = Submission({name: value for name, value in fields.items() if isinstance(value, str)})
    return sent


Sent = Annotated[Submission, Depends(_submission)]


@dataclass
class Form:
    """A form as a template draws it: with what is saved, or with what was typed and not saved."""

    key: str
    action: str
    values: Mapping[str, Any]
    saved: Mapping[str, Any]
    refusal: SiteproofError | None = None
    has_draft: bool = False
    _drawn: dict[str, str] = field(default_factory=dict)
    _shown_errors: set[str] = field(default_factory=set)

    def get(self, name: str) -> Any:
        return self.values.get(name)

    def value(self, name: str) -> Markup:
        """Return a field's value as text, already escaped, or templates would shorten it and drop its line breaks."""
        return escape(_as_typed(self.get(name)))

    def draws(self, name: str, choices: Sequence[str] = ()) -> str:
        """Note what a field sends if it is left as it is saved. Templates print the result, which is empty."""
        text = _as_typed(self.saved.get(name))
        self._drawn[name] = choices[0] if choices and text not in choices else text
        return ""

    def saved_field(self) -> Markup:
        """Return the hidden field by which a draft is told from what is saved. Call this after the others are drawn."""
        tag = Markup('<input type="hidden" name="{}" value="{}">')
        return tag.format(SAVED_PREFIX + self.action, json.dumps(self._drawn))

    @property
    def has_shown_error(self) -> bool:
        """Whether a field's error has been drawn yet. The first one takes the focus."""
        return bool(self._shown_errors)

    def error(self, name: str, label: str) -> str | None:
        """Return the error to show beside a field, which it calls by its label, and note that it was shown."""
        if not isinstance(self.refusal, FieldError) or name not in self.refusal.fields:
            return None
        self._shown_errors.add(name)
        message = self.refusal.fields[name]
        if message.startswith(f"{name} "):
            return f"“{label}”{message.removeprefix(name)}"
        return f"{message} {self.refusal.next_action}"

    def other_error(self) -> str | None:
        """Return the errors that were not shown beside a field, or None. Call this after the fields are drawn."""
        if not isinstance(self.refusal, FieldError):
            return str(self.refusal) if self.refusal else None
        unshown = [message for name, message in self.refusal.fields.items() if name not in self._shown_errors]
        return " ".join([*unshown, self.refusal.next_action]) if unshown else None


def form_at(request: Request, key: str, action: str, saved: Mapping[str, Any] | None = None) -> Form:
    """Return the form that posts to `action`: with what was typed if it was refused or left unsaved, else `saved`."""
    saved = saved or {}
    sent: Submission | None = getattr(request.state, "sent", None)
    if sent and sent.error and request.url.path == action:
        return Form(key, action, sent.typed, saved, sent.error)
    draft = getattr(request.state, "drafts", {}).get(action, {})
    return Form(key, action, {**saved, **draft}, saved, has_draft=bool(draft))


def _as_typed(value: Any) -> str:
    """Return a value as the text that its field sends."""
    if isinstance(value, list | tuple):
        return "\n".join(value)
    if value is None or isinstance(value, bool):
        return "on" if value else ""
    return f"{value:g}" if isinstance(value, float) else str(value)
