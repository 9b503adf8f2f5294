"""A django-oscar shop with filters, reviews and four languages."""

from benchmarks.real_sites.apps.django_site import DjangoSite
from benchmarks.real_sites.changes import oscar as changes


class Oscar(DjangoSite):
    name = "oscar"
    packages = ("django-oscar==4.2.1", "sorl-thumbnail==13.5.1")
    data_packages = ("mendeleev==1.4.0", "vega_datasets==0.9.0")
    stock_templates = "oscar/templates"
    faults, pairs, remedies = changes.FAULTS, changes.PAIRS, changes.REMEDIES
