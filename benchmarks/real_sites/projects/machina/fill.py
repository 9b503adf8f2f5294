"""Makes a forum of each chapter, a topic of each question, and a post of each paragraph."""

import json

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils.html import escape
from machina.apps.forum.models import Forum
from machina.apps.forum_conversation.models import Post, Topic
from machina.apps.forum_permission.models import ForumPermission, UserForumPermission

chapters = json.loads((settings.HOME / "content.json").read_text())
if settings.SMALL:
    chapters = [chapter[:7] for chapter in chapters[:2]]
members = [User.objects.create(username=f"member{number + 1}") for number in range(3 if settings.SMALL else 12)]
category = Forum.objects.create(name="Python", type=Forum.FORUM_CAT)
for opening, *questions in chapters:
    forum = Forum.objects.create(name=opening["title"], type=Forum.FORUM_POST, parent=category)
    for number, question in enumerate(questions):
        subject = question["title"]
        poster = members[number % len(members)]
        topic = Topic.objects.create(forum=forum, poster=poster, subject=subject, type=0, status=0)
        for turn, text in enumerate([subject, *question["paragraphs"][: 1 if settings.SMALL and number else None]]):
            poster = members[(number + turn) % len(members)]
            Post.objects.create(topic=topic, poster=poster, subject=subject, content=escape(text))
allowed = ["can_see_forum", "can_read_forum", "can_start_new_topics", "can_reply_to_topics"]
for permission in ForumPermission.objects.filter(codename__in=allowed):
    UserForumPermission.objects.create(permission=permission, anonymous_user=True, has_perm=True)
call_command("rebuild_index", interactive=False, verbosity=0)
print(f"{Topic.objects.count()} topics with {Post.objects.count()} posts")
