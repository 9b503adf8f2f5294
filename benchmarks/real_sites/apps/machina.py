"""A django-machina forum, with the questions of the Python FAQ as its topics."""

from dataclasses import asdict

from benchmarks.real_sites.apps.django_site import DjangoSite
from benchmarks.real_sites.apps.prose import python_manual
from benchmarks.real_sites.changes import machina as changes


class Machina(DjangoSite):
    name = "machina"
    packages = ("django-machina==1.3.1",)
    stock_templates = "machina/templates/machina"
    faults, pairs, remedies = changes.FAULTS, changes.PAIRS, changes.REMEDIES

    def content(self) -> object:
        chapters = python_manual(
            *(f"faq/{name}" for name in ("general", "design", "programming", "library", "windows"))
        )
        return [[asdict(section) for section in chapter] for chapter in chapters]
