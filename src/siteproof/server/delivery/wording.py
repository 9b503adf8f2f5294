"""Puts a notice into words, for email and chat."""

import re
from collections.abc import Iterator
from typing import Any

from siteproof.model.text import counted, printable, shorten
from siteproof.model.url.parsing import host_of, path_of
from siteproof.report.phrases import NEW_SCORE_VERSION, with_accepted
from siteproof.server.advice import in_dashboard_words

_MAX_CHAT_MESSAGE_CHARS = 1900  # Discord takes 2,000 characters.
_MAX_CAUSES = 5


def in_words(event: str, payload: dict[str, Any]) -> tuple[str, list[str]]:
    """Return a notice's subject and lines. Both may hold a site's text."""
    if event == "test":
        subject, lines = "A test from siteproof", ["This channel works."]
    elif event == "digest":
        subject, lines = "Your sites this week", _digest(payload)
    elif event == "audit.failed":
        error = payload["error"]
        subject, lines = f"The audit of {payload['summary']['site']} failed", [error["message"], error["next_action"]]
    else:
        subject, lines = _finished(payload)
    return shorten(printable(subject), 200), [shorten(printable(in_dashboard_words(line)), 300) for line in lines]


def chat_message(url: str, subject: str, lines: list[str], link: str | None) -> dict[str, Any]:
    """Return a chat's JSON body. The text goes in a code block, so that no site's text becomes a mention or a link."""
    text = re.sub("[`<>]", lambda mark: {"`": "'", "<": "‹", ">": "›"}[mark[0]], "\n".join([subject, "", *lines]))
    text = f"```\n{shorten(text, _MAX_CHAT_MESSAGE_CHARS - len(link or ''))}\n```" + (f"\n{link}" if link else "")
    if host_of(url) in ("discord.com", "discordapp.com") and not path_of(url).endswith("/slack"):
        return {"content": text, "allowed_mentions": {"parse": []}}
    return {"text": text}


def _finished(payload: dict[str, Any]) -> tuple[str, list[str]]:
    summary, changes = payload["summary"], payload["changes"]
    if not summary["pages"]:
        return f"The audit of {summary['site']} read no page", [payload["cut_short"] or "Nothing was checked."]
    score = "has no score" if summary["score"] is None else f"scores {summary['score']}"
    if not (is_whole := summary.get("whole_site") is not False):
        score = "was audited in part"
    subject = f"{summary['site']} {score}"
    lines = [payload["cut_short"] or f"The audit read {summary.get('coverage') or counted(summary['pages'], 'page')}."]
    if changes:
        subject += f", with {counted(payload['new_findings'], 'new finding')}" if payload["new_findings"] else ""
        counts, accepted = changes["counts"], with_accepted(changes.get("accepted_change", 0))
        lines.append(
            f"Since the last audit: {counts['new']:,} new, {counts['fixed']:,} fixed, "
            f"{counts['not_rechecked']:,} not rechecked."
            + (
                f" The score was {changes['old_score']}{accepted}."
                if is_whole and changes["old_score"] is not None
                else ""
            )
            + (f" {NEW_SCORE_VERSION}" if changes.get("score_version_changed") else "")
        )
        if losses := [loss for loss in changes.get("losses", ()) if not loss["cause_ids"]][:_MAX_CAUSES]:
            lines += ["", "Lost:", *(f"- {loss['title']} ({counted(loss['pages'], 'page')})" for loss in losses)]
        lines += _causes("New:", changes["causes"]["new"])
    return subject, lines + _causes("Fix first:", payload["causes"])


def _causes(heading: str, causes: list[dict[str, Any]]) -> list[str]:
    lines = [line for cause in causes[:_MAX_CAUSES] for line in _cause(cause)]
    return ["", heading, *lines] if lines else []


def _cause(cause: dict[str, Any]) -> Iterator[str]:
    """Yield a cause's title, and then where its change goes and what it is. A cause of a diff has only the title."""
    others = cause.get("remaining")
    share = f" ({cause['count']:,} of its {cause['count'] + others:,} findings)" if others else ""
    yield f"- {cause['severity']}: {cause['title']}{share}"
    if where := cause.get("where"):
        yield f"  Where: {where['name']}" + (f" ({where['selector']})" if where["selector"] else "")
    if fix := cause.get("fix"):
        yield f"  Fix: {fix}"


def _digest(payload: dict[str, Any]) -> list[str]:
    lines = []
    for week in payload["sites"]:
        parts = ["no result this week"]
        if week["audits"]:
            score = "no score" if week["score"] is None else f"score {week['score']}"
            was = "" if week["score_before"] is None else f" (was {week['score_before']})"
            was += " (by a new formula)" if week.get("score_version_changed") else ""
            parts = [score + was, counted(week["audits"], "audit"), f"{week['new']:,} new", f"{week['fixed']:,} fixed"]
        parts += [f"{week['failed']:,} failed"] if week["failed"] else []
        lines.append(f"- {week['site']}: {', '.join(parts)}")
    lines += [f"And {counted(payload['sites_left_out'], 'more site')}."] if payload["sites_left_out"] else []
    return lines or ["There are no sites yet."]
