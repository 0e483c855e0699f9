"""What a client said, as a cause and a fix."""

import re

from streamscore.errors import UserError

_CAUSES = {
    r"certificate.verify.failed": (
        "the broker's certificate is not trusted. Point `ssl.ca.location` at the CA that signed "
        "it, and use a host name that it carries"
    ),
    r"certificate.required|bad.certificate|certificate.unknown|unknown.ca": (
        "the broker wants a client certificate that it trusts. Check `ssl.certificate.location` "
        "and `ssl.key.location`"
    ),
    r"unsupported.?sasl.?mechanism": (
        "the broker doesn't offer this SASL mechanism. Check `sasl.mechanism`"
    ),
    r"token.*(endpoint|oidc)|oidc.*token|acquire.*token": (
        "no OAuth token could be had. Check the `sasl.oauthbearer` properties"
    ),
    r"authentication.?(failed|error)": (
        "authentication failed. Check the user name and password, or the token, in "
        "`kafka.properties`"
    ),
}
# A broker closes the connection as it refuses it, and its reason can be lost on the way.
_HUNG_UP = re.compile(r"disconnected|reset.by.peer|broken.pipe|handshake", re.IGNORECASE)


def wrong_setting(complaint: str) -> str | None:
    """The cause of a failed connection, if waiting won't cure it."""
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, complaint, re.IGNORECASE):
            return cause
    return None


def more_telling(earlier: str, later: str) -> str:
    """The last try is often cut short by the deadline, and then says only that.

    >>> more_telling("socket disconnected", "request timed out")
    'socket disconnected'
    """
    return max(
        later, earlier, key=lambda said: (bool(wrong_setting(said)), bool(_HUNG_UP.search(said)))
    )


def likely_cause(complaint: str) -> str:
    if cause := wrong_setting(complaint):
        return cause
    if _HUNG_UP.search(complaint):
        return (
            "the broker hung up, as it does when authentication failed, when it wants a client "
            "certificate, or when `security.protocol` doesn't match its listener"
        )
    return "no broker answered. Check `kafka.bootstrap_servers`"


def denied(doing: str, said: str) -> UserError:
    return UserError(
        f"Access denied: this user is not authorized to {doing} ({said}). Grant that in the "
        "cluster's ACLs."
    )
