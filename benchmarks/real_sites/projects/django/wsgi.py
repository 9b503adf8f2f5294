from django.core.wsgi import get_wsgi_application
from django.urls import reverse

application = get_wsgi_application()
reverse("sitemap")  # This loads the views once, before the workers fork.
