"""Numbers the places in the site's code that wrote the elements behind findings."""

from typing import NamedTuple

from siteproof.model.results.locations import NOWHERE, Component, Location

_MAX_SPOTS = 20_000
_LANDMARK_SELECTORS = {"header": "header", "navigation": "nav", "sidebar": "aside", "footer": "footer"}


class Spot(NamedTuple):
    """What a finding's element has in common with those that the same code wrote on other pages."""

    component: Component | None = None  # The innermost that holds it.
    slot: str = ""
    selector: str = ""
    is_layout: bool = False  # It is in the header, navigation, sidebar or footer.
    in_head: bool = False


class Spots:
    """The spots of one audit, by number. Those past the limit share the number 0, which is no spot in particular."""

    def __init__(self) -> None:
        self._spots = [Spot()]
        self._numbers: dict[tuple[str, str, str, bool, bool], int] = {}

    def __getitem__(self, number: int) -> Spot:
        return self._spots[number]

    def number_of(self, location: Location, place: str) -> int:
        """Return the number of an element's spot. Where components are unknown, its `place` in the layout stands in."""
        if location is NOWHERE and not place:
            return 0
        component = location.components[0] if location.components and not location.in_prose else None
        key = (component.id if component else "", location.slot, place, location.in_prose, location.in_head)
        if (number := self._numbers.get(key)) is not None:
            return number
        if len(self._spots) >= _MAX_SPOTS:
            return 0
        if component is None and place and not location.in_prose:
            component = Component(place, f"the {place}", _LANDMARK_SELECTORS.get(place, ""))
        self._numbers[key] = len(self._spots)
        self._spots.append(Spot(component, location.slot, location.slot_selector, bool(place), location.in_head))
        return self._numbers[key]
