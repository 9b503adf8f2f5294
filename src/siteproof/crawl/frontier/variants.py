"""Learns during a crawl which URLs are only filters, searches or tools, so that the limits go to real pages first.

This only orders the pages. A family of URLs that has no end is cut off by `traps`.
"""

import msgspec
from msgspec import Struct

from siteproof.crawl.context import Context
from siteproof.model.facts.page import Page
from siteproof.model.parameters.judging import acting_parts, base_of, judge, may_be_view_of_tool, variant_of
from siteproof.model.parameters.kinds import FAMILY_SAMPLE, Kind, Part, family_of, parts_of, values_of
from siteproof.model.parameters.names import names_a_record
from siteproof.model.parameters.variants import UNKNOWN, Behaviour, Variant
from siteproof.store.audit.checkpoints import CheckpointLog, key_of
from siteproof.store.queries.samples import StoredPages

_FIRST_SAMPLE = 2
_MAX_SAMPLE = 8
_GROWTH = 3  # A kind is judged again each time that so many times more of its URLs have been read.
_MAX_JUDGED_URLS = 100
_MAX_JUDGED_URLS_OF_A_PATH = 10
_MAX_JUDGEMENTS = 2000
_MAX_PAUSES = 300  # After so many judgements, the crawl no longer lets its requests run out to make one.
_COMBINATIONS = 2  # So many URLs that add a filter to another are read, since a site may index only single ones.
_MAX_COMBINATIONS = 4
_MAX_TOOL_STEPS = 4
_MAX_CARD_SHARE_OF_A_PRODUCT = 50
_NEVER_PLAIN = -(2**40)
_RANKS_PER_VALUE = 1_000_000

Acting = list[tuple[Part, Behaviour]]


class _KindState(Struct, array_like=True):
    behaviour: Behaviour = UNKNOWN
    read: int = 0  # This many of its URLs have been requested.
    judged_at: int = 0  # `read` had this value at the last judgement.
    sample: list[int] = []
    hides_pages: bool = False  # One of its URLs was the only way to a real page.
    is_under_products: bool = False  # Its URLs add to those of listed products, as their reviews do.


class _NameState(Struct, array_like=True):
    """What a name has done in the scopes where it was judged."""

    behaviour: Behaviour = UNKNOWN
    waiting: int = 0
    real: int = 0
    unjudged: str = ""  # This scope has a full sample, which no further URL of its own has come to ask about.


_decode_kind = msgspec.msgpack.Decoder(_KindState).decode


class VariantLearner:
    """Samples each kind of URL, and judges it from the stored pages. It must see URLs in the crawl's own order."""

    def __init__(self, context: Context) -> None:
        self._urls = context.urls
        self._state = context.state.variants
        self._pages = StoredPages(context.file, context.record, context.urls)
        self._kinds: CheckpointLog[bytes] = context.checkpoints.open_log("kinds")
        self._counts: CheckpointLog[int] = context.checkpoints.open_log("kind counts")
        self._sources: CheckpointLog[int] = context.checkpoints.open_log("found on")

    def is_plain(self, url: str) -> bool:
        """Whether so many paths like this one have been real pages that it needs no review."""
        family = family_of(url)
        return family is not None and (self._counts.get(key_of("plain", family)) or 0) >= FAMILY_SAMPLE

    def take_release(self) -> bool:
        """Return whether a kind that was waiting has proved to have real pages since the last call."""
        has_released, self._state.has_released = self._state.has_released, False
        return has_released

    def note_link(self, url_id: int, url: str, source_id: int, *, is_from_postponed: bool) -> None:
        """Remember which page a new URL was found on, where that can say something of either."""
        if is_from_postponed or "&" in url:
            self._sources[url_id] = -source_id if is_from_postponed else source_id

    def review(self, url_id: int, url: str, *, is_idle: bool, may_pause: bool = True) -> bool:
        """Judge the URL's kinds whose sample is full. Return False if that needs pages that are still pending."""
        if self.is_plain(url):
            return True
        if (
            self._state.paused_at[0] == url_id
            and not is_idle
            and not self._pages.was_requested(self._state.paused_at[1])
        ):
            return False
        self._pages.forget()
        for part in parts_of(url, self._pages.is_known):
            earlier = self._name(part.kind).unjudged if part.kind.form != "tool" else ""
            for kind in (part.kind._replace(scope=earlier), part.kind) if earlier else (part.kind,):
                state = self._kind(kind)
                if kind == part.kind and not state.judged_at and state.behaviour == UNKNOWN:
                    self._adopt(part, state)
                if not self._is_due(kind, state):
                    continue
                if is_idle or self._pages.was_requested(state.sample[-1]):
                    self._judge(kind, state)
                elif may_pause and self._state.judgements < _MAX_PAUSES and not self.variant(url_id, url).can_wait:
                    self._state.paused_at = url_id, state.sample[-1]
                    return False
        return True

    def rank(self, url_id: int, url: str) -> int | None:
        """Return the URL's place among those that wait, or None if it is to be read in its turn.

        First come the pages under listed products, which are real but must not use up the limit before the products.
        Then the kinds take turns, and single filters come before their combinations.
        """
        if not (self._state.has_variants or self._state.has_product_pages) or self.is_plain(url):
            return None
        acting = self._acting(url)
        variant = self._variant(url_id, url, acting)
        if not variant.can_wait and not self._is_under_product(url):
            return None
        if family := family_of(url):
            self._counts[key_of("plain", family)] = _NEVER_PLAIN
        if not variant.can_wait:
            return 0
        waiting = [part for part, behaviour in acting if behaviour.variant.can_wait]
        values = sum(len(values_of(part)) for part in waiting if part.kind.form != "tool")
        name = waiting[0].kind.name if waiting else ""
        is_combination = variant is Variant.FACET and values > 1
        if (
            is_combination
            and self._counts.count(key_of("combined", name)) <= _COMBINATIONS
            and self._counts.count(key_of("combined")) <= _MAX_COMBINATIONS
        ):
            return None
        for part in waiting:
            self._note_value(part)
        turn = self._counts.count(key_of("turn", waiting[0].kind if waiting else None))
        return max(0, values - 1) * _RANKS_PER_VALUE + min(turn, _RANKS_PER_VALUE - 1)

    def note_request(self, url_id: int, url: str) -> None:
        """Add a URL that is about to be read to the samples of its kinds."""
        if self.is_plain(url):
            self._note_real_page(url_id, url)
            return
        if family := family_of(url):
            self._counts.count(key_of("plain", family))
        parts = parts_of(url, self._pages.is_known)
        for part in parts:
            state = self._kind(part.kind)
            if state.read < _max_judged(part.kind):
                state.read += 1
                if len(state.sample) == _MAX_SAMPLE:
                    del state.sample[_FIRST_SAMPLE]
                state.sample.append(url_id)
                self._save(part.kind, state)
                if part.kind.form != "tool" and state.read == _FIRST_SAMPLE and not state.judged_at:
                    self._note_full_sample(part.kind)
        acting = acting_parts(parts, self._behaviour, self._pages) if "?" in url or self._state.has_variants else []
        if variant_of(acting).can_wait:
            if not self._pages.is_known(base := base_of(url, acting)):
                self._counts[key_of("stands for", base)] = url_id
        else:
            self._note_real_page(url_id, url)

    def variant(self, url_id: int, url: str) -> Variant:
        """Return what the URL is, by what has been learnt so far."""
        if not self._state.has_variants or self.is_plain(url):
            return Variant.NONE
        self._pages.forget()
        return self._variant(url_id, url, self._acting(url))

    def _is_under_product(self, url: str) -> bool:
        parts = parts_of(url, self._pages.is_known) if self._state.has_product_pages else ()
        return any(self._kind(part.kind).is_under_products for part in parts)

    def _acting(self, url: str) -> Acting:
        if not self._state.has_variants:
            return []
        return acting_parts(parts_of(url, self._pages.is_known), self._behaviour, self._pages)

    def _variant(self, url_id: int, url: str, acting: Acting, steps: int = 0) -> Variant:
        variant = variant_of(acting)
        if variant in (Variant.FACET, Variant.DUPLICATE):
            # Where every link to a page carries a parameter, as in ?page=2&sort=new, the first one stands for the page.
            base = base_of(url, acting)
            if self._pages.is_known(base) or self._counts.get(key_of("stands for", base)) not in (None, url_id):
                return variant
            return Variant.NONE
        source_id = abs(self._sources.get(url_id) or 0)
        if not variant.can_wait and source_id and steps < _MAX_TOOL_STEPS and may_be_view_of_tool(acting):
            source = self._urls.url_of(source_id)
            if self._variant(source_id, source, self._acting(source), steps + 1) is Variant.TOOL:
                return Variant.TOOL
        return variant

    def _note_value(self, part: Part) -> None:
        if part.kind.form != "tool":
            self._counts[key_of("value", part.kind.name, part.values)] = 1

    def _note_full_sample(self, kind: Kind) -> None:
        """Have the next URL with the name ask for this scope's verdict, if none has been reached for the name yet."""
        name = self._name(kind)
        if not (name.waiting or name.real):
            name.unjudged = kind.scope
            self._kinds[key_of(kind.form, kind.name)] = msgspec.msgpack.encode(name)

    def _note_real_page(self, url_id: int, url: str) -> None:
        """Let a filter's URLs be read after all, if one that had waited was the only way to this page."""
        if not self._state.has_variants or (source_id := self._sources.get(url_id) or 0) >= 0:
            return
        self._pages.forget()
        acting = self._acting(self._urls.url_of(-source_id))
        waiting = [part for part, behaviour in acting if behaviour.variant.can_wait]
        names = [part.kind.name for part in parts_of(url, self._pages.is_known) if part.kind.form == "query"]
        if len(waiting) == 1 and variant_of(acting) is not Variant.TOOL and all(map(names_a_record, names)):
            state = self._kind(waiting[0].kind)
            state.hides_pages = self._state.has_released = True
            self._save(waiting[0].kind, state)

    def _is_due(self, kind: Kind, state: _KindState) -> bool:
        if self._state.judgements >= _MAX_JUDGEMENTS or state.behaviour.variant is Variant.PAGINATED:
            return False
        if state.judged_at:
            return state.read >= _GROWTH * state.judged_at
        name = self._name(kind)
        return state.read >= (1 if name.waiting > name.real else _FIRST_SAMPLE)

    def _judge(self, kind: Kind, state: _KindState) -> None:
        self._state.judgements += 1
        before = state.behaviour
        urls = [self._urls.url_of(url_id) for url_id in state.sample]
        now = judge(kind, urls, self._behaviour, self._pages)
        own = [part for url in urls for part in parts_of(url, self._pages.is_known) if part.kind == kind]
        for part in own if now.variant.can_wait else ():
            self._note_value(part)
        if kind.form == "tool" and kind.name.startswith("*/"):
            state.is_under_products = any(_is_listed_product(self._pages.page(part.rest)) for part in own)
            self._state.has_product_pages |= state.is_under_products
        if not state.judged_at and now != UNKNOWN and kind.form != "tool":
            name = self._name(kind)
            name.unjudged = ""
            if now.variant.can_wait:
                name.behaviour, name.waiting = now, name.waiting + 1
            else:
                name.real += 1
            self._kinds[key_of(kind.form, kind.name)] = msgspec.msgpack.encode(name)
        state.behaviour, state.judged_at = before if now == UNKNOWN else now, state.read
        self._state.has_variants |= now.variant.can_wait
        self._state.has_released |= before.variant.can_wait and not state.behaviour.variant.can_wait
        self._save(kind, state)

    def _adopt(self, part: Part, state: _KindState) -> None:
        """Spare a scope its sample if the same name and value waited elsewhere, as a colour does in each category."""
        if not self._state.has_variants or part.kind.form == "tool" or not self._pages.is_known(part.rest):
            return
        name = self._name(part.kind)
        scopes = 2 if part.values[0].isdecimal() else 1  # Numbers recur by chance.
        if name.waiting < scopes + 2 * name.real or not self._counts.get(key_of("value", part.kind.name, part.values)):
            return
        state.behaviour = name.behaviour
        self._save(part.kind, state)

    def _behaviour(self, kind: Kind) -> Behaviour:
        state = self._kind(kind)
        return UNKNOWN if state.hides_pages else state.behaviour

    def _kind(self, kind: Kind) -> _KindState:
        packed = self._kinds.get(key_of(*kind))
        return _decode_kind(packed) if packed else _KindState()

    def _name(self, kind: Kind) -> _NameState:
        packed = self._kinds.get(key_of(kind.form, kind.name))
        return msgspec.msgpack.decode(packed, type=_NameState) if packed else _NameState()

    def _save(self, kind: Kind, state: _KindState) -> None:
        self._kinds[key_of(*kind)] = msgspec.msgpack.encode(state)


def _is_listed_product(page: Page | None) -> bool:
    if page is None or not page.is_html or not page.in_sitemap:
        return False
    signs = page.html.signs
    return signs.declared == "product" or (signs.has_order_form and signs.card_share < _MAX_CARD_SHARE_OF_A_PRODUCT)


def _max_judged(kind: Kind) -> int:
    return _MAX_JUDGED_URLS if kind.form == "query" else _MAX_JUDGED_URLS_OF_A_PATH
