"""DNS records other than addresses."""

import asyncio
from ipaddress import ip_address

_SECONDS = 5.0


def can_have_records(host: str) -> bool:
    return not _is_address(host) and host.rpartition(".")[2] != "localhost"


async def txt_records(host: str) -> list[str]:
    """Empty if there are none, if the look-up fails, or if the host is an address or this machine."""
    return await asyncio.to_thread(_look_up, host) if can_have_records(host) else []


def _is_address(host: str) -> bool:
    try:
        ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


def _look_up(host: str) -> list[str]:
    import dns.exception  # Imported late: most audits never need it.
    import dns.resolver

    try:
        answer = dns.resolver.resolve(host, "TXT", lifetime=_SECONDS, search=False)
    except (dns.exception.DNSException, OSError):
        return []
    return [b"".join(record.strings).decode("utf-8", "replace").strip() for record in answer]
