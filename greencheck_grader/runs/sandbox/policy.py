"""What a confined command may touch, whichever kind of sandbox enforces it."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/nix/store", "/snap"),
    *("/run/systemd/resolve", "/mnt/wsl/resolv.conf", "/home/linuxbrew/.linuxbrew"),
    *(
        "/System",
        "/Library",
        "/Applications/Xcode.app",
        "/private/etc",
        "/private/var/db",
        "/private/var/select",
    ),
)
# Only root could read these anyway.
ROOT_SECRETS = (
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/ssh",
    "/etc/ssl/private",
)
_WHOLE_TOOLCHAIN = (
    "conda-meta",
    "include/node",
    "lib/python*/os.py",
    "lib/ruby",
    "lib/modules",
    "pkg/tool",
    "boot",
)
_PARTS_OF_A_PREFIX = ("pyvenv.cfg", "lib/python*", "lib64", "lib/node_modules", "libexec", "include")


@dataclass(frozen=True)
class Policy:
    """Where rules overlap, the deeper path decides."""

    readable: tuple[str, ...]
    hidden: tuple[str, ...]
    folder: str  # the run's own, and all that it can write
    network: bool

    def can_read(self, path: str) -> bool:
        above = [rule for rule in (*self.readable, *self.hidden, self.folder) if is_within(path, rule)]
        return bool(above) and max(above, key=len) not in self.hidden


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def toolchain_paths(programs: Iterable[str]) -> Iterator[str]:
    """These folders of programs, and what their programs need beside them, but no more of a home folder."""
    pending, seen = [*map(Path, programs)], set[Path]()
    while pending:
        folder = pending.pop()
        real = folder.resolve()
        if folder in seen or not os.path.isdir(real) or real == Path.home():
            continue
        seen.add(folder)
        yield from (str(folder), str(real))
        if any(is_within(str(real), system) for system in SYSTEM):
            continue
        prefix = real.parent
        is_personal = prefix in (Path.home(), Path.home() / ".local") or real.name != "bin"
        if not is_personal and any(any(prefix.glob(marker)) for marker in _WHOLE_TOOLCHAIN):
            yield str(prefix)
        else:
            yield from (str(part) for pattern in _PARTS_OF_A_PREFIX for part in prefix.glob(pattern))
        with contextlib.suppress(OSError):
            links = (link for link in real.iterdir() if link.is_symlink() and os.access(link, os.X_OK))
            for link in links:  # such as a virtual environment's python
                targets = {Path(os.path.normpath(real / os.readlink(link))), link.resolve()}
                pending += [target.parent for target in targets if target.parent.name == "bin"]
                yield from (str(target) for target in targets if target.is_file())


def simplified(readable: Iterable[str], hidden: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Only the rules that change something, shallowest first."""
    hidden = {os.path.realpath(path) for path in hidden} - set(SYSTEM)
    allowed: dict[str, bool] = {}
    for path in sorted({*readable, *hidden}, key=lambda path: (len(path), path)):
        above = max((rule for rule in allowed if is_within(path, rule)), key=len, default=None)
        if os.path.exists(path) and (path not in hidden) != (above is not None and allowed[above]):
            allowed[path] = path not in hidden
    return tuple(path for path in allowed if allowed[path]), tuple(
        path for path in allowed if not allowed[path]
    )
