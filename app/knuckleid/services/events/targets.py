"""Where a webhook may be sent: public addresses over HTTPS, and whatever the operator allows."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from knuckleid.errors import TargetNotAllowedError

Address = IPv4Address | IPv6Address

# IPv6's global unicast range. Outside it lie prefixes that translate to any IPv4 address.
_GLOBAL_UNICAST = ip_network("2000::/3")


def resolve(url: httpx.URL, allow_list: str) -> list[Address]:
    """The host's addresses, all of them allowed. Raises OSError if it has none.

    The sender connects to one of these, not to the name, which could resolve anew to another.
    """
    found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    addresses = [ip_address(entry[4][0]) for entry in found]
    for address in addresses:
        check(url, address, allow_list)
    return addresses


def check(url: httpx.URL, address: Address, allow_list: str) -> None:
    if any(_covers(entry, url.host, address) for entry in allow_list.replace(",", " ").split()):
        return
    if not _is_public(address):
        raise TargetNotAllowedError(
            f"{url.host} is not a public address. To allow it, add it to KNUCKLEID_WEBHOOK_ALLOW."
        )
    if url.scheme != "https":
        raise TargetNotAllowedError("A public target must use HTTPS.")


def _covers(entry: str, host: str, address: Address) -> bool:
    with suppress(ValueError):
        return address in ip_network(entry, strict=False)
    return entry.lower() == host


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and (address not in _GLOBAL_UNICAST or address.sixtofour):
        return False
    return address.is_global and not address.is_multicast
