"""Tells from a page's content whether it is a recipe, a job posting, an event or a dated post."""

import re
from itertools import islice

from turbohtml import Element

from siteproof.extract.dom.document import snippet_of
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.readers.structured import WRITTEN_DATE
from siteproof.extract.text.content import Content
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse
from siteproof.model.url.parsing import path_of

_MAX_LISTS = 8
_MAX_ITEMS = 30
_MAX_ROW_CHARS = 300  # With its indentation.
_MAX_TIMES = 4  # A page with more dates lists events.
_MAX_TEXT_CHARS = 6000
_LEAD_CHARS = 600
_HEADING_CHARS = 150
_BYLINE_CHARS = 120
_DATE_CHARS = 25
_MIN_QUANTITIES = 3

_KITCHEN_UNITS = (
    r"k?g|gr|grams?|[mcd]?l|oz|lbs?|cups?|tb?sp|tbs|tablespoons?|teaspoons?|el|tl|msk|tsk|c\. ?à|cuill\w+"
    r"|cucharad\w+|cucchia\w+|tazas?|colher\w*|xícaras?|łyż\w+|к?г|гр|мл|[сч]т?\. ?л"
)
_QUANTITY = re.compile(rf"[\d½¼¾⅓⅔] ?(?:(?:{_KITCHEN_UNITS})(?![a-zà-žа-я])|[克個个]|毫升)|[大小]さじ", re.IGNORECASE)
_RECIPE_PATH = re.compile(r"/(re[cz]e[pt]|recipe|ricett|receit|przepis|opskrift|oppskrift|resep)[^/]*/[^/]")
_COOKING = re.compile(r"\d ?(°|min|мин|分)", re.IGNORECASE)

_JOB_PATH = re.compile(
    r"/(jobs?|careers?|vacanc\w+|vacatures?|openings|positions|stellen\w*|karriere|emplois?|offres-d?-?emplois?"
    r"|carrieres?|recrutement|empleos?|vagas|lavoro|praca|kariera|jobb|vakansii|recruit)/(?!index\.|page/)[^/]"
)
_JOB_TERMS = re.compile(
    r"\b(?:(?:full|part)[- ]time|vollzeit|teilzeit|temps (?:plein|partiel)|(?-i:CD[ID])|(?:jornada|tiempo) complet[ao]"
    r"|tempo (?:pieno|integral)|voltijds?|fulltime|heltid|pełny etat|[mwf]/[mwf]/[dx]|h/f|f/h)\b"
    r"|正社員|полная занятость",
    re.IGNORECASE,
)
_SALARY_RANGE = re.compile(r"[$€£¥] ?\d[\d,. ]{1,8}[0k] ?(?:[-–—]|\w{1,3}) ?[$€£¥]?\d|000 ?[-–—] ?\d[\d,. ]{1,6}000")
_APPLY = re.compile(
    r"\W*(jetzt |hier )?(apply|bewerb|postul|candidat|sollicit|aplikuj|ansök|отклик|応募)", re.IGNORECASE
)

_EVENT_PATH = re.compile(
    r"/(events?|event[oi]s?|evenement\w*|veranstaltung\w*|termine|agenda|calendar|kalender|concerts?|konzerte|gigs"
    r"|meetups?|webinars?|workshops?|whats-on|wydarzenia|evenemang)/(?!index\.|page/)[^/]"
)
_CLOCK_TIME = re.compile(
    r"(?<![\d.])[012]?\d(?:[:h][0-5]\d|(?:\.[0-5]\d)? ?(?:[ap]\.?m\b|uhr|uur|h\b|時))", re.IGNORECASE
)
_CALENDAR_LINK = "a[href$='.ics'],a[href*='.ics?'],a[href^='webcal:'],a[href*='calendar/render']"
_VENUE = "address:not([class*=author],:has([rel~=author])),a[href*='/maps'],a[href*='openstreetmap'],a[href^='geo:']"
_YEAR = re.compile(r"20\d\d|19\d\d")
_UPDATED = re.compile(r"updated|modified|edited|revised|effective|as of|stand\b|aktualis|à jour|actualiz|aggiorn", re.I)


def read_schema_kind(parsed: ParsedPage, content: Content) -> None:
    """Record the schema.org type that the main content calls for, with the text that shows it."""
    path = path_of(parsed.url).lower()
    finders = {"Recipe": _recipe_sign, "JobPosting": _job_sign, "Event": _event_sign, "Article": _post_sign}
    for kind, find_sign in finders.items():
        if sign := find_sign(parsed, content, path):
            parsed.html.structured.kind = Located(kind, None, snippet_of(collapse(sign, 120)))
            return


def _recipe_sign(parsed: ParsedPage, content: Content, path: str) -> str | None:
    """Return the ingredients, if the page lists kitchen quantities and also has steps or a recipe's URL."""
    has_path = _RECIPE_PATH.search(path) is not None
    if not (has_path or "°" in content.main_text or _main_has(parsed, content, "ol")):
        return None
    for holder in islice(content.main.iter_elements(("ul", "table")), _MAX_LISTS):
        first_rows = (row.text for row in islice(holder.iter_elements(("li", "tr")), _MIN_QUANTITIES))
        if not any(len(text) < _MAX_ROW_CHARS and _QUANTITY.search(" ".join(text.split())) for text in first_rows):
            continue
        rows = (row for row in islice(holder.iter_elements(("li", "tr")), _MAX_ITEMS) if row.select_one("a") is None)
        items = [" ".join(row.stripped_strings) for row in rows]
        weighed = [item for item in items if len(item) < 120 and _QUANTITY.search(item)]
        if len(weighed) >= _MIN_QUANTITIES - has_path and (has_path or _has_steps(content)):
            return ", ".join(weighed)
    return None


def _main_has(parsed: ParsedPage, content: Content, tag: str) -> bool:
    """Whether the main content has an element with an indexed tag. The index spares most pages the search."""
    return bool(parsed.by_tag(tag)) and next(content.main.iter_elements(tag), None) is not None


def _has_steps(content: Content) -> bool:
    steps = content.main.select("ol:not([class*=crumb])>li:not(:has(a))")
    text = content.main_text[:_MAX_TEXT_CHARS]
    return len(steps) >= 2 or len({unit.lower() for unit in _COOKING.findall(text)}) >= 2


def _job_sign(parsed: ParsedPage, content: Content, path: str) -> str | None:
    """Return what marks a job: two of a job's URL, terms of employment, a salary range and a way to apply."""
    has_path = _JOB_PATH.search(path) is not None
    takes_file = any(field.attr("type") == "file" for field in parsed.by_tag("input")[:50])
    if not (has_path or takes_file or any("/" in h1.value and _JOB_TERMS.search(h1.value) for h1 in parsed.html.h1s)):
        return None
    text = content.main_text[:_MAX_TEXT_CHARS]
    signs = [_around(found) for pattern in (_JOB_TERMS, _SALARY_RANGE) if (found := pattern.search(text))]
    if way_to_apply := _way_to_apply(content.main) or (takes_file and '<input type="file">'):
        signs.append(way_to_apply)
    return signs[0] if len(signs) + has_path >= 2 else None


def _way_to_apply(main: Element) -> str | None:
    for control in islice(main.iter_elements(("a", "button")), 100):
        if _APPLY.match(label := control.text):
            return label
    return None


def _event_sign(parsed: ParsedPage, content: Content, path: str) -> str | None:
    """Return the event's date, if two of these go with it: an event's URL, a time, a venue and a calendar file."""
    has_path = _EVENT_PATH.search(path) is not None
    shows_time = any(":" in time.text for time in parsed.by_tag("time")[:_MAX_TIMES])
    if not (has_path or shows_time or _main_has(parsed, content, "address")):
        return None
    main, lead = content.main, content.main_text[:_LEAD_CHARS]
    dated = main.select("time[datetime*='-']")
    written = WRITTEN_DATE.search(lead)
    if len(dated) > _MAX_TIMES or not (dated or written):
        return None
    has_parts = (main.select_one(selector) is not None for selector in (_CALENDAR_LINK, _VENUE))
    if has_path + bool(_CLOCK_TIME.search(lead)) + sum(has_parts) < 2:
        return None
    return _around(written) if written else dated[0].text.strip() or dated[0].attr("datetime")


def _post_sign(parsed: ParsedPage, content: Content, path: str) -> str | None:
    """Return the date beside the headline, unless it is that of an update, as on a policy or in a manual."""
    heading = parsed.html.h1s[0].value[:_HEADING_CHARS] if parsed.html.h1s else ""
    at = max(0, content.main_text.find(heading, 0, _MAX_TEXT_CHARS))
    lead = content.main_text[max(0, at - _BYLINE_CHARS // 2) : at + len(heading) + _BYLINE_CHARS]
    shown = (" ".join(time.text.split()) for time in parsed.by_tag("time")[:_MAX_TIMES])
    date = next((text for text in shown if text and text in lead), None)
    # The pattern of a whole date is slow, so it is tried only around a year.
    around = ((max(0, year.start() - _DATE_CHARS), year.end() + _DATE_CHARS) for year in _YEAR.finditer(lead))
    date = date or next((written[0] for span in around if (written := WRITTEN_DATE.search(lead, *span))), None)
    return date if date and not _UPDATED.search(lead.partition(date)[0].replace(heading, "")[-30:]) else None


def _around(found: re.Match[str]) -> str:
    return found.string[found.start() : found.end() + 40]
