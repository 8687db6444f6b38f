"""Writing output so that a reader never sees half a file."""

import os
import secrets
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path`. A link there is replaced too, never followed."""
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
