"""The structure of a page's markup."""

from msgspec import Struct


class Structure(Struct, array_like=True, frozen=True, gc=False):
    """Its parts are packed, since only the model of the site reads them."""

    skeleton: bytes = b""  # What pages are compared by, to find their templates.
    outline: bytes = b""  # The page's elements, to find the one behind a finding.
    positions: bytes = b""  # Where each of those starts.
