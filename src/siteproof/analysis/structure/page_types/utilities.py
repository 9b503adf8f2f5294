"""Finds the pages that serve a visitor who is already on the site: searches, account pages, facets and tools."""

from collections.abc import Callable

import numpy as np

from siteproof.analysis.structure.page_types import url_signs
from siteproof.analysis.structure.page_types.content import CONTENT_TYPES, MUCH_PROSE, SOME_PROSE
from siteproof.analysis.structure.page_types.groups import Groups
from siteproof.analysis.structure.page_types.reasons import Reason
from siteproof.analysis.structure.page_types.site_signs import SiteSigns, UrlTrait
from siteproof.analysis.structure.page_types.verdicts import Verdicts
from siteproof.model.known.page_words import Hint
from siteproof.model.parameters.variants import Variant
from siteproof.model.results.structure import PageType
from siteproof.store.audit.packing import Mask

_FEW_WORDS = 80
_MAX_STEPS_FROM_A_TOOL = 3


def find_searches(signs: SiteSigns, verdicts: Verdicts) -> None:
    page = signs.page
    may_be = _may_be_utility(signs, verdicts)
    is_bare = (page["prose"] < SOME_PROSE) | signs.is_hidden
    is_named = signs.hinted(Hint.SEARCH, "heading", "own") | (signs.hinted(Hint.SEARCH, "above") & signs.is_hidden)
    is_target = signs.has(UrlTrait.SEARCH_FORM_PATH)
    is_named &= (signs.teased == 0) & (is_target | signs.is_hidden | signs.has(UrlTrait.QUERY) | _is_empty(signs))
    verdicts.overrule(Reason.NAMED_SEARCH, may_be & is_bare & (is_named | signs.has(UrlTrait.SEARCH_PARAMETER)))
    verdicts.overrule(Reason.NAMED_SEARCH, signs.declares("search"))
    # A list may have a form that searches itself, and a script may serve every page of a site.
    is_only_a_form = is_target & ~signs.has(UrlTrait.QUERY) & may_be & (page["cards"] == 0) & is_bare
    is_no_tool = signs.variants != Variant.TOOL  # A tool may have a field for the page that it is about.
    is_sent_to = signs.has(UrlTrait.SEARCH_FORM) | (is_only_a_form & signs.is_read)
    verdicts.overrule(Reason.SEARCH_TARGET, is_sent_to & is_no_tool)
    verdicts.overrule(Reason.ECHOES_QUERY, (page["echoes"] > 0) & is_no_tool)


def find_account_pages(signs: SiteSigns, verdicts: Verdicts, templates: Groups) -> None:
    page, final_urls = signs.page, signs.final_urls
    may_be = _may_be_utility(signs, verdicts) & ~verdicts.are(PageType.SEARCH)
    is_bare = page["prose"] < MUCH_PROSE
    is_unlisted = (signs.teased == 0) & ~verdicts.because(Reason.PRICED_CARDS, Reason.PAGED_CARDS)
    is_named = signs.hinted(Hint.ACCOUNT, "heading", "own", "above")
    is_kept_out = signs.is_hidden | signs.is_nofollowed | signs.has(UrlTrait.ACTION)
    is_a_form = is_bare & (page["post_forms"] > 0)
    is_unread = ~signs.is_read & signs.hinted(Hint.ACCOUNT, "own") & (signs.listed == 0) & ~final_urls.in_sitemap
    is_cart = signs.hinted(Hint.ACCOUNT, "heading") & signs.hinted(Hint.ACCOUNT, "own") & (signs.listed == 0) & is_bare
    is_plausible = is_unlisted & (is_kept_out | is_a_form | is_unread | _is_empty(signs))
    verdicts.overrule(Reason.NAMED_ACCOUNT, (may_be & is_named & (is_plausible | is_cart)) | signs.declares("account"))

    is_profile = may_be & signs.hinted(Hint.PROFILE, "above") | (
        may_be & signs.hinted(Hint.PROFILE, "own") & is_kept_out
    )
    is_prose = templates.mostly(verdicts.are(PageType.ARTICLE), signs.is_read) | ~is_bare
    is_prose &= ~signs.has(UrlTrait.NUMBERED)
    is_list = verdicts.are(PageType.LISTING) & ~signs.has(UrlTrait.NUMBERED)
    verdicts.overrule(Reason.NAMED_PROFILE, is_profile & ((signs.is_read & ~is_prose & ~is_list) | is_kept_out))
    verdicts.overrule(Reason.ORDER_TARGET, may_be & is_bare & (signs.orders >= 2) & (page["priced_cards"] == 0))
    # An article that a password protects is still in the site's lists.
    is_locked_item = (signs.teased > 0) & ~is_named & templates.mostly(verdicts.are(PageType.ARTICLE), signs.is_read)
    verdicts.overrule(Reason.PASSWORD, may_be & (page["passwords"] > 0) & (is_bare | is_named) & ~is_locked_item)

    is_sign_in = verdicts.because(Reason.PASSWORD)
    verdicts.overrule(Reason.BEHIND_SIGN_IN, may_be & ~signs.is_read & is_sign_in[final_urls.final])
    verdicts.decide(
        Reason.NAMED_ACCOUNT,
        ~signs.is_read & np.isin(signs.url["path"], signs.url["path"][is_sign_in & ~signs.has(UrlTrait.QUERY)]),
    )
    is_from_sign_in = is_sign_in[signs.source] & ~signs.is_linked_widely
    verdicts.decide(Reason.FORM_BY_SIGN_IN, is_from_sign_in & is_a_form)


def take_variants(signs: SiteSigns, verdicts: Verdicts) -> None:
    """Take over what comparing pages has shown of their parameters."""
    variants = signs.variants
    may_be = _may_be_utility(signs, verdicts) & ~verdicts.are(PageType.ACCOUNT, PageType.SEARCH)
    verdicts.overrule(Reason.SEARCH_PARAMETER, may_be & (variants == Variant.SEARCH))
    is_list = verdicts.are(PageType.LISTING)
    may_be_list = is_list | signs.has(UrlTrait.QUERY) | (is_list | (variants == Variant.FACET))[signs.source]
    verdicts.overrule(Reason.FILTERED, may_be & may_be_list & (variants == Variant.FACET))
    is_a_page = _stands_alone(signs) | (_is_a_text(signs) & (variants != Variant.TOOL)[signs.source])
    verdicts.overrule(Reason.VIEW_OF_A_PAGE, may_be & (variants == Variant.TOOL) & ~is_a_page)


def find_tools(signs: SiteSigns, verdicts: Verdicts, templates: Groups, url_of: Callable[[int], str]) -> None:
    """Find the views about other pages. Several pages each link to a URL that adds the same words to their own."""
    page, read, subject = signs.page, signs.is_read, signs.source
    may_be = _may_be_utility(signs, verdicts) & ~verdicts.are(PageType.ACCOUNT, PageType.SEARCH, PageType.FACET)
    # A view may repeat its subject's heading and structured data.
    is_copy = read & (page["heading"] == page["heading"][subject])
    is_declared = verdicts.because(Reason.DECLARED_PRODUCT, Reason.DECLARED_ARTICLE)
    may_be |= is_declared & is_copy & (signs.listed == 0) & ~signs.final_urls.in_sitemap
    may_be &= ~_stands_alone(signs)
    is_named = signs.hinted(Hint.TOOL, "own", "above")
    is_candidate = may_be & (signs.url["view"] != 0) & (is_named | ~_is_the_page_itself(signs))
    views = Groups(signs.url["view"], is_candidate)
    pairs = signs.url["view"].astype(np.uint64) << 32 | subject
    is_first = np.zeros(signs.size, bool)
    is_first[np.flatnonzero(is_candidate)[np.unique(pairs[is_candidate], return_index=True)[1]]] = True

    def mostly(mask: Mask, among: Mask = is_candidate) -> Mask:
        return views.mostly(mask, among)

    is_bare = read & (page["prose"] < SOME_PROSE)
    is_kept_out = signs.is_hidden & ~signs.is_hidden[subject]
    is_other_prose = mostly(read & ~is_bare & ~is_copy, read) & ~signs.has(UrlTrait.QUERY)
    is_one_each = views.count(is_candidate) <= 2 * views.count(is_first)
    is_tool = mostly(page["editors"] > 0, read) | mostly(signs.is_nofollowed)
    is_tool |= mostly(is_kept_out, read | signs.is_hidden) & (
        is_named | (~is_other_prose & (is_one_each | signs.has(UrlTrait.QUERY)))
    )
    is_unlisted = ~mostly(signs.final_urls.in_sitemap)
    is_tool |= is_unlisted & mostly(is_copy & (page["is_plain"] > page["is_plain"][subject]), read)
    is_tool |= is_unlisted & is_named & ~is_other_prose & is_one_each
    is_tool |= is_unlisted & mostly(
        (is_bare | is_copy) & (page["post_forms"] > page["post_forms"][subject] * is_copy), read
    )
    is_tool |= is_unlisted & mostly(is_bare & verdicts.undecided, read) & is_one_each & (views.count(is_first) >= 4)
    is_about_lists = mostly(verdicts.are(PageType.LISTING)[subject]) & mostly(signs.teased > 0)
    verdicts.overrule(Reason.VIEW_OF_A_PAGE, is_tool & (views.count(is_first) >= 2) & ~is_about_lists)

    verdicts.overrule(Reason.EDITOR, may_be & (page["editors"] > 0) & (is_bare | is_named) & ~signs.is_linked_widely)
    is_marked = signs.is_hidden | signs.is_nofollowed | signs.has(UrlTrait.ACTION)
    is_no_content = signs.hinted(Hint.TOOL, "own") & ((page["prose"] < MUCH_PROSE) | signs.has(UrlTrait.QUERY))
    is_no_content = (is_no_content & (signs.teased == 0)) | (is_named & signs.has(UrlTrait.QUERY))
    verdicts.overrule(Reason.NAMED_TOOL, may_be & ~verdicts.are(PageType.TOOL) & is_marked & is_no_content)
    _follow_tools(signs, verdicts, may_be & ~signs.final_urls.in_sitemap, url_of)
    is_among_tools = templates.mostly(verdicts.are(PageType.TOOL), read, 0.75, least=3)
    # A form to reply with may quote a long thread. Its markup and its URL are still those of the other such forms.
    is_same_view = Groups(signs.url["view"], signs.url["view"] != 0).mostly(verdicts.are(PageType.TOOL), read, 0.75)
    is_a_form = verdicts.because(Reason.PROSE, Reason.LIKE_ARTICLES) & (page["post_forms"] > 0)
    verdicts.overrule(Reason.LIKE_TOOLS, is_among_tools & is_same_view & is_a_form & ~signs.final_urls.in_sitemap)
    is_like = is_among_tools & (is_marked | verdicts.undecided)
    is_like &= ~_is_a_text(signs) & ~verdicts.are(PageType.LISTING, PageType.PRODUCT)
    verdicts.overrule(Reason.LIKE_TOOLS, may_be & is_like & ~verdicts.are(PageType.TOOL) & ~signs.final_urls.in_sitemap)


def _follow_tools(signs: SiteSigns, verdicts: Verdicts, may_be: Mask, url_of: Callable[[int], str]) -> None:
    """Find the pages that tools lead to about the same page, such as the old versions in its history."""
    source = signs.source
    subject = np.where(verdicts.are(PageType.TOOL), source, 0)
    fresh = subject != 0
    is_kept_out = signs.is_hidden & ~signs.is_hidden[signs.graph.start] & ~signs.is_linked_widely
    for _ in range(_MAX_STEPS_FROM_A_TOOL):
        candidates = np.flatnonzero(may_be & fresh[source] & ~verdicts.are(PageType.TOOL)).tolist()
        fresh = np.zeros_like(fresh)
        for url_id in candidates:
            about = subject.item(source.item(url_id))
            added = url_signs.added_words(url_of(url_id), url_of(about))
            if url_signs.is_view(added) or is_kept_out[url_id]:
                subject[url_id], fresh[url_id] = about, True
        verdicts.overrule(Reason.VIEW_OF_A_TOOL, fresh)


def find_facets(signs: SiteSigns, verdicts: Verdicts) -> None:
    """Find the URLs that add a parameter to a listing, and still show that listing."""
    page, base = signs.page, signs.ids_of(signs.url["path"])
    is_list = verdicts.are(PageType.LISTING) | (verdicts.are(PageType.HOME) & (page["card_share"] >= 35))
    may_be = signs.has(UrlTrait.QUERY) & is_list[base] & (verdicts.are(PageType.LISTING) | verdicts.undecided)
    # Nothing that was seen of a listing's disallowed views makes them tools.
    is_unseen_view = verdicts.because(Reason.VIEW_OF_A_PAGE) & ~signs.is_read & ~signs.hinted(Hint.TOOL, "own", "above")
    is_of_lists = Groups(signs.url["view"], is_unseen_view).mostly(is_list[base], is_unseen_view, 0.8)
    may_be |= signs.has(UrlTrait.QUERY) & is_list[base] & is_of_lists
    may_be &= (signs.final_urls.status < 300) & ~_is_the_page_itself(signs)
    is_same_list = (page["heading"] == page["heading"][base]) | (signs.url["canonical"] == signs.url["path"])
    is_script = verdicts.are(PageType.HOME)[base]  # The root's parameters often choose other pages altogether.
    verdicts.overrule(Reason.FILTERED, may_be & (is_same_list | (~is_script & (signs.teased == 0))))


def find_screens(signs: SiteSigns, verdicts: Verdicts, kinds: Groups) -> None:
    """Take back the guesses about a folder of mixed pages that is all noindex, such as an application's reports.

    Articles and archives that are all noindex are no such folder, since they are nearly all of one type.
    """
    read, noindex = signs.is_read, signs.final_urls.noindex
    if noindex[signs.graph.start]:
        return
    is_mixed = kinds.mostly(noindex, read, 0.8, least=4) & ~signs.has(UrlTrait.TOP_LEVEL)
    for page_type in CONTENT_TYPES:
        is_mixed &= ~kinds.mostly(verdicts.are(page_type), read)
    is_guess = verdicts.are(PageType.ARTICLE, PageType.LISTING) & ~verdicts.because(Reason.DECLARED_ARTICLE)
    is_screen = is_mixed & noindex & ~signs.final_urls.in_sitemap & (is_guess | verdicts.undecided)
    source = signs.source
    is_its_view = noindex & is_screen[source] & (signs.page["heading"] == signs.page["heading"][source])
    verdicts.overrule(Reason.SCREEN, is_screen | is_its_view)


def _stands_alone(signs: SiteSigns) -> Mask:
    """Return a mask of the indexable pages with a heading and a text of their own, as a product's manual has."""
    page = signs.page
    has_own_text = (page["prose"] >= MUCH_PROSE) & (page["heading"] != page["heading"][signs.source])
    is_marked = signs.hinted(Hint.TOOL, "own", "above") | signs.has(UrlTrait.QUERY) | signs.is_nofollowed
    mask: Mask = signs.final_urls.indexable & has_own_text & (page["editors"] == 0) & ~is_marked
    return mask


def _is_a_text(signs: SiteSigns) -> Mask:
    """Return a mask of the pages of prose whose URL says nothing of another page. A noindex makes none a tool."""
    is_marked = signs.hinted(Hint.TOOL, "own", "above") | signs.has(UrlTrait.QUERY) | (signs.url["view"] != 0)
    mask: Mask = (signs.page["prose"] >= SOME_PROSE) & (signs.page["editors"] == 0) & ~is_marked
    return mask


def _is_the_page_itself(signs: SiteSigns) -> Mask:
    """Return a mask of the URLs whose parameters only choose a later page, or change nothing."""
    return np.isin(signs.variants, (Variant.PAGINATED, Variant.DUPLICATE))


def _may_be_utility(signs: SiteSigns, verdicts: Verdicts) -> Mask:
    is_content = verdicts.are(PageType.HOME, PageType.ERROR) | verdicts.because(Reason.DECLARED_PRODUCT)
    is_content |= (signs.priced > 0) | (verdicts.because(Reason.DECLARED_ARTICLE) & ~signs.has(UrlTrait.QUERY))
    # A word in the URL of a long text that the sitemap lists is only a word.
    is_long = verdicts.because(Reason.PROSE) & (signs.page["prose"] >= MUCH_PROSE)
    has_no_form = signs.page["passwords"] + signs.page["editors"] == 0
    is_content |= signs.final_urls.in_sitemap & is_long & has_no_form & ~signs.has(UrlTrait.QUERY | UrlTrait.NUMBERED)
    return signs.is_page & ~is_content


def _is_empty(signs: SiteSigns) -> Mask:
    """Return a mask of the pages that say next to nothing, as an empty cart does."""
    page = signs.page
    mask: Mask = signs.is_read & (page["words"] < _FEW_WORDS) & (page["prose"] < SOME_PROSE) & (page["cards"] == 0)
    return mask
