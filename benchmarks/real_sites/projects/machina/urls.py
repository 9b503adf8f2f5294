from django.contrib.auth.views import LoginView
from django.contrib.sitemaps import Sitemap
from django.contrib.sitemaps.views import sitemap
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import include, path, reverse
from machina import urls as machina_urls
from machina.apps.forum_conversation.models import Topic

TYPES = {
    "forum:index": "home",
    "forum:forum": "listing",
    "forum_conversation:topic": "article",
    "forum_conversation:topic_create": "tool",
    "forum_conversation:post_create": "tool",
    "forum_member:profile": "account",
    "forum_member:user_posts": "listing",
    "forum_search:search": "search",
    "login": "account",
}


class Topics(Sitemap):
    def items(self) -> QuerySet:
        return Topic.objects.order_by("pk")

    def location(self, topic: Topic) -> str:
        return reverse("forum_conversation:topic", args=[topic.forum.slug, topic.forum.pk, topic.slug, topic.pk])


def page_type(request: HttpRequest) -> str:
    return TYPES.get(request.resolver_match.view_name, "other")


urlpatterns = [
    path("sitemap.xml", sitemap, {"sitemaps": {"topics": Topics}}, name="sitemap"),
    path("accounts/login/", LoginView.as_view(), name="login"),
    path("", include(machina_urls)),
]
