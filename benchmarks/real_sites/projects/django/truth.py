"""Adds a header with a page's type by its route, and with the template that was rendered for it."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.backends.django import DjangoTemplates, Template


class Recorded(Template):
    def render(self, context: Any = None, request: HttpRequest | None = None) -> str:
        text: str = super().render(context, request)
        if request is not None:  # The page's own template is the last to finish.
            request.template = self.template.name
        return text


class Templates(DjangoTemplates):
    def get_template(self, template_name: str) -> Recorded:
        return Recorded(super().get_template(template_name).template, self)


def middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    from urls import page_type  # The routes need the template engine, which is in this module.

    def add_header(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        if template := getattr(request, "template", None):
            response["X-Truth"] = f"{page_type(request) if response.status_code < 400 else 'error'} {template}"
        return response

    return add_header
