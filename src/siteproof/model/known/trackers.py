"""The hosts of analytics and advertising services."""

import re

TRACKER_URL = re.compile(
    r"""https?://(
        ([\w-]+\.)*( google-analytics\.com | googletagmanager\.com | analytics\.google\.com | doubleclick\.net
        | googlesyndication\.com | googleadservices\.com | connect\.facebook\.net | bat\.bing\.com | clarity\.ms
        | hotjar\.(com|io) | segment\.(com|io) | mixpanel\.com | amplitude\.com | plausible\.io | usefathom\.com
        | cloudflareinsights\.com | ingest\.(\w+\.)?sentry\.io | nr-data\.net | mc\.yandex\.ru | ads\.linkedin\.com
        | snap\.licdn\.com | analytics\.tiktok\.com | ads-twitter\.com | criteo\.(com|net) | adnxs\.com
        | amazon-adsystem\.com | taboola\.com | outbrain\.com | scorecardresearch\.com )/
        | (www\.)?facebook\.com/tr\b
    )""",
    re.VERBOSE,
)

ANALYTICS_SCRIPT = re.compile(
    r"""analytics | googletagmanager\.com | /(gtag|gtm|stats)[./] | plausible | matomo | piwik | umami | fathom
    | goatcounter | gc\.zgo\.at | cloudflareinsights | cdn\.segment\. | mixpanel | cdn\.amplitude\. | posthog | pirsch
    | mc\.yandex\. | hm\.baidu\.com | adobedtm\.com | /_vercel/insights/""",
    re.VERBOSE | re.IGNORECASE,
)
"""Matches the address of a script that counts visits, whether a service or the site itself serves it."""
