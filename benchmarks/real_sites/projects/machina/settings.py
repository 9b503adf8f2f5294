from common import *  # noqa: F403
from common import CONTEXT_PROCESSORS, MIDDLEWARE, SMALL
from machina import MACHINA_MAIN_STATIC_DIR

INSTALLED_APPS = [
    *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "messages", "staticfiles")),
    *("django.contrib.sites", "django.contrib.sitemaps", "mptt", "haystack", "widget_tweaks", "machina"),
    *(f"machina.apps.forum{name}" for name in ("", "_conversation", "_feeds", "_moderation", "_search")),
    *(f"machina.apps.forum_{name}" for name in ("tracking", "member", "permission")),
    *(f"machina.apps.forum_conversation.forum_{name}" for name in ("attachments", "polls")),
]
MIDDLEWARE += ["machina.apps.forum_permission.middleware.ForumPermissionMiddleware"]
CONTEXT_PROCESSORS += ["machina.core.context_processors.metadata"]
STATICFILES_DIRS = [MACHINA_MAIN_STATIC_DIR]
CACHES = {
    name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"} for name in ("default", "machina_attachments")
}
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English")]

MACHINA_FORUM_NAME = "Python Questions"
MACHINA_FORUM_TOPICS_NUMBER_PER_PAGE = 4 if SMALL else 20
MACHINA_TOPIC_POSTS_NUMBER_PER_PAGE = 8
