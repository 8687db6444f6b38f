"""Writing output so that a reader never sees half a file."""

import os
import secrets
import shutil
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


def remove_folder(folder: Path) -> None:
    """Tests may leave folders that even their owner cannot enter."""
    if folder.parent.resolve() != folder.parent:  # a run replaced a folder on the way with a link
        return
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and not folder.is_symlink():
        from subprocess import DEVNULL, call

        call(["chmod", "-R", "u+rwx", folder], stderr=DEVNULL)
        call(["rm", "-rf", folder], stderr=DEVNULL)
