from django.apps import apps
from django.conf.urls.i18n import i18n_patterns
from django.contrib.flatpages.views import flatpage
from django.contrib.sitemaps import Sitemap
from django.contrib.sitemaps.views import sitemap
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import include, path, re_path
from oscar.apps.catalogue.models import Category, Product

TYPES = {
    "catalogue:index": "listing",
    "catalogue:category": "listing",
    "catalogue:detail": "product",
    "catalogue:reviews-add": "tool",
    "catalogue:reviews-list": "listing",
    "offer:list": "listing",
    "search:search": "search",
    "password-reset": "account",
    "page": "article",
}


class Products(Sitemap):
    i18n = True

    def items(self) -> QuerySet:
        return Product.objects.browsable().order_by("pk")


class Categories(Sitemap):
    i18n = True

    def items(self) -> QuerySet:
        return Category.objects.browsable()


def page_type(request: HttpRequest) -> str:
    route = request.resolver_match
    if route.namespace in ("basket", "checkout", "customer"):
        return "account"
    kind = TYPES.get(route.view_name, "other")
    return "facet" if kind == "listing" and request.GET.keys() & {"selected_facets", "sort_by"} else kind


urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("sitemap.xml", sitemap, {"sitemaps": {"products": Products, "categories": Categories}}, name="sitemap"),
    *i18n_patterns(
        path("", include(apps.get_app_config("oscar").urls[0])),
        re_path(r"^pages/(?P<url>.+/)$", flatpage, name="page"),
    ),
]
