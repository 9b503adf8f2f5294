"""Whether the site has an about page, a contact page and a privacy page."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from siteproof.model.facts.page import Page
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.url.parsing import path_of
from siteproof.rules.helpers.audit_kinds import HOME_NOT_READ
from siteproof.rules.helpers.sources import HELPFUL_CONTENT
from siteproof.rules.helpers.subjects import NEEDS_SCRIPTS, PAGE_CUT_SHORT
from siteproof.rules.rule import Findings, site_rule
from siteproof.rules.site import LinkTrait, Site

_NAMES = {
    "about": r"""about|who.we.are|our.(story|team|mission)|company|team|(ü|ue?)ber.(uns|mich)|(à|a).propos|qui.sommes
        |sobre|qui[eé]nes.somos|acerca|nosotros|chi.siamo|over.ons|om.oss?|o.nas|о.нас|о.компании|hakk[ıi]m[ıi]zda""",
    "contact": r"conta[ct]t?\w*|kontakt\w*|get.in.touch|support|impressum|imprint|контакты|[iİ]leti[sş]im",
    "privacy": r"""privac\w+|datenschutz\w*|confidentialit\w+|data.protection|prywatno\w+|integritet\w*
        |конфиденциальност\w+|gizlilik""",
}
_UNSPACED_NAMES = {
    "about": "会社概要|关于|關於|소개",
    "contact": "問い?合わ?せ|联系|聯絡|문의",
    "privacy": "プライバシー|隐私|隱私|개인정보",
}
_KINDS = {
    kind: re.compile(rf"(?<![^\W_])({names})(us|me)?(?![^\W_])|{_UNSPACED_NAMES[kind]}", re.IGNORECASE | re.VERBOSE)
    for kind, names in _NAMES.items()
}
_MAX_LABEL_CHARS = 30  # A longer text only mentions the word, as a headline may.
_MAX_PAGES_MATCHED = 1000


@dataclass
class TrustPages:
    """Which of an about page, a contact page and a privacy page the site has, judged by its URLs."""

    kinds: set[str] = field(default_factory=set)
    pages: int = 0

    def add(self, page: Page) -> None:
        self.pages += 1
        if self.pages <= _MAX_PAGES_MATCHED:
            self.kinds.update(kind for kind in _KINDS if kind not in self.kinds and _is_named(kind, page.url, ""))
        if page.html.anchors.offers_contact:
            self.kinds.add("contact")


@site_rule("about-page-missing", Severity.INFO, Category.TRUST, gathers=TrustPages, source=HELPFUL_CONTENT)
def about_page_missing(site: Site) -> Findings:
    """No about page was found.

    People look for who is behind a site before they trust it. The page is looked for by its usual names in the main
    languages, in the home page's links and the URLs of the first pages read.

    Fix: add a page that says who runs the site, and link to it from every page.
    """
    return _look_for("about", site)


@site_rule("contact-page-missing", Severity.INFO, Category.TRUST, gathers=TrustPages, source=HELPFUL_CONTENT)
def contact_page_missing(site: Site) -> Findings:
    """No way to contact the site was found.

    A site that cannot be reached is trusted less. A contact page, an email link or a phone link counts.

    Fix: add a contact page, and link to it from every page.
    """
    return _look_for("contact", site)


@site_rule(
    "privacy-page-missing",
    Severity.INFO,
    Category.TRUST,
    gathers=TrustPages,
    source="https://gdpr-info.eu/art-13-gdpr/",
)
def privacy_page_missing(site: Site) -> Findings:
    """No privacy policy was found.

    Many countries require one of a site that gathers personal data, and so do advertising and analytics services.

    Fix: add a privacy policy, and link to it from every page.
    """
    return _look_for("privacy", site)


def _look_for(kind: str, site: Site) -> Findings:
    """Yield a finding unless the site has an about, contact or privacy page, or its home page links to one."""
    if kind in site.gathered(TrustPages).kinds:
        return
    if (home := site.home) is None or site.record.sitemaps.skipped:
        yield HOME_NOT_READ
        return
    links = site.links(home, LinkTrait.INTERNAL | LinkTrait.EXTERNAL)
    if any(_is_named(kind, route.urls[0], link.text) for link, route in links):
        return
    if home.html.is_shell or home.html.truncated:
        yield NEEDS_SCRIPTS if home.html.is_shell else PAGE_CUT_SHORT
    elif not site.saw_all_links:
        yield NotChecked("it may be among the pages that were not read")
    else:
        detail = f"The home page links to no {kind} page, and no page read has such a URL."
        yield Finding(detail, at=Seen(f"no link named {kind}"))


def _is_named(kind: str, url: str, text: str) -> bool:
    """Whether a link's text, or one of the last segments of its URL, names that kind of page."""
    labels = (text, *unquote(path_of(url)).split("/")[-3:])
    return any(len(label) <= _MAX_LABEL_CHARS and _KINDS[kind].search(label) for label in labels)
