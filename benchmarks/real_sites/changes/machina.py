"""Changes to the forum."""

from benchmarks.real_sites.application import Change, Edit, Pair
from benchmarks.real_sites.changes.edits import NOINDEX, after, append, before, block, replace

BASE = "templates/_base.html"
BOARD = "templates/board_base.html"
TOPIC = "templates/forum_conversation/topic_detail.html"
TOPIC_ROWS = "templates/forum_conversation/topic_list.html"
FORUM = "templates/forum/forum_detail.html"
PRIVATE_PAGES = (
    "forum_conversation/post_create",
    "forum_conversation/topic_create",
    "forum_member/forum_profile_detail",
    "forum_search/search",
)

REPORT_LINK = Change(
    "each post has a report link with no route",
    after(TOPIC, '<div class="float-right post-controls">', '<a href="/post/{{ post.pk }}/report/">Report</a>'),
)
FEED_LINK = Change(
    "each forum links to a feed at the wrong path",
    after(FORUM, "<h1>{{ forum.name }}</h1>", '<a href="/forum/{{ forum.slug }}/rss/">Feed of this forum</a>'),
)
AVATARS = Change(
    "avatars come from a folder that does not exist",
    Edit(
        "templates/partials/avatar.html",
        None,
        '<img src="/media/avatars/{{ profile.pk }}.png" alt="" width="64" height="64">',
    ),
)
SCRIPT = Change(
    "the layout asks for a script by its old name", replace(BOARD, "js/machina.min.js", "js/machina.bundle.js")
)
TOPIC_MARKUP = Change(
    "the topic template has JSON-LD with a trailing comma",
    block(
        TOPIC,
        "extra_css",
        '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "DiscussionForumPosting",'
        ' "headline": "{{ topic.subject|escapejs }}",}</script>',
    ),
)
FORUM_MARKUP = Change(
    "the forum template has JSON-LD with an unquoted name",
    block(
        FORUM,
        "extra_css",
        '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "CollectionPage",'
        ' "name": {{ forum.name }} }</script>',
    ),
)

FAULTS = [
    *(REPORT_LINK, AVATARS, TOPIC_MARKUP),
    Change("the base layout loses its viewport", Edit(BASE, r'<meta name="viewport".*', "")),
    Change(
        "a consent banner is pasted into the head",
        after(BASE, "{% block head %}", '<div id="consent">This forum uses cookies.</div>'),
    ),
    Change(
        "the topic list's links lose their final slash",
        replace(
            TOPIC_ROWS,
            "{% url 'forum_conversation:topic' topic.forum.slug topic.forum.pk topic.slug topic.pk %}\"",
            '/forum/{{ topic.forum.slug }}-{{ topic.forum.pk }}/topic/{{ topic.slug }}-{{ topic.pk }}"',
        ),
    ),
    Change(
        "the navigation bar links to the developer's own server",
        before(
            BOARD, "{% endblock header_collapse %}", '<a class="nav-link" href="https://forum.test/rules/">Rules</a>'
        ),
    ),
]
PAIRS = [
    Pair("broken-internal-link", REPORT_LINK, FEED_LINK),
    Pair("broken-resource", AVATARS, SCRIPT),
    Pair("jsonld-invalid", TOPIC_MARKUP, FORUM_MARKUP),
]
REMEDIES = [
    Change(
        "forms, profiles and the search get noindex,follow",
        *(block(f"templates/{name}.html", "css", "{{ block.super }}" + NOINDEX) for name in PRIVATE_PAGES),
    ),
    Change(
        "robots.txt disallows forms, profiles and the search",
        *(append("public/robots.txt", f"Disallow: {path}") for path in ("/*/create/", "/member/", "/search/")),
    ),
    Change(
        "a link to one post names its topic's page as canonical",
        block(
            TOPIC,
            "extra_css",
            '<link rel="canonical" href="http://{{ request.get_host }}{{ request.path }}'
            '{% if page_obj.number > 1 %}?page={{ page_obj.number }}{% endif %}">',
        ),
    ),
]
