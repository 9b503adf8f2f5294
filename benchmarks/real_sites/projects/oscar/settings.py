import oscar
from common import *  # noqa: F403
from common import CONTEXT_PROCESSORS, MIDDLEWARE, SMALL
from oscar.defaults import *  # noqa: F403

INSTALLED_APPS = [*oscar.INSTALLED_APPS, "django.contrib.sitemaps", "sorl.thumbnail"]
MIDDLEWARE += ["oscar.apps.basket.middleware.BasketMiddleware"]
CONTEXT_PROCESSORS += [
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.apps.communication.notifications.context_processors.notifications",
    "oscar.core.context_processors.metadata",
]
AUTHENTICATION_BACKENDS = ["oscar.apps.customer.auth_backends.EmailBackend"]
HAYSTACK_SIGNAL_PROCESSOR = "haystack.signals.BaseSignalProcessor"

LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("de", "German"), ("fr", "French"), ("es", "Spanish")][: 2 if SMALL else None]

OSCAR_SHOP_NAME = "Collector's Cabinet"
OSCAR_SHOP_TAGLINE = "Elements and model cars"
OSCAR_PRODUCTS_PER_PAGE = 8 if SMALL else 20
OSCAR_SEARCH_FACETS = {"fields": {"product_class": {"name": "Type", "field": "product_class"}}, "queries": {}}
if not SMALL:
    OSCAR_SEARCH_FACETS["fields"]["rating"] = {"name": "Rating", "field": "rating"}
