"""Avoid a slow import that nothing here uses."""

import sys


def skip_iri_grammar() -> None:
    """Make the import of `rfc3987_syntax` fail, unless it is already loaded.

    jsonschema imports it if it can, which is most of the import time of nbformat and of Jupyter's
    server. It validates internationalised URLs, and no schema of theirs has one.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
