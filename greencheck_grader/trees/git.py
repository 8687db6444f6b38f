"""Git repositories that the grader makes, under the grader's configuration and no other."""

import os
import tempfile
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.text import one_line

SECONDS_FOR_GIT = 300
# Attributes here outrank any .gitattributes, so bytes go in and out unchanged.
ATTRIBUTES = "* -text -ident -filter -working-tree-encoding !diff\n"


class GitFailed(GraderError):
    pass


def run_git(
    *arguments: str, cwd: Path, env: dict[str, str], stdin: bytes = b"", guarded: bool = False
) -> bytes:
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
    import git  # late: it is most of our start-up time

    with tempfile.TemporaryFile() if stdin else open(os.devnull, "rb") as stream:
        if stdin:
            stream.write(stdin)
            stream.seek(0)
        try:
            output: bytes = git.Git(cwd).execute(
                ["git", *arguments],
                istream=stream,
                env={"GIT_TERMINAL_PROMPT": "0", **env},
                stdout_as_string=False,
                strip_newline_in_stdout=False,
                kill_after_timeout=SECONDS_FOR_GIT if guarded else None,
            )
        except git.GitCommandNotFound:
            raise GraderError("git is not installed.", "Install it from https://git-scm.com.") from None
        except git.GitCommandError as error:
            said = one_line(error.stderr).removeprefix("stderr: ")
            raise GitFailed(f"git {arguments[0]} failed: {said}.") from None
    return output


class OwnRepository:
    """A bare repository in a new folder. It has no hooks, and reads no configuration but its own."""

    def __init__(self, folder: Path, extensions: dict[str, str] | None = None) -> None:
        self.folder = folder
        for part in ("objects", "refs", "info"):
            (folder / part).mkdir(parents=True)
        settings = "".join(f"{key} = {value}\n" for key, value in (extensions or {}).items())
        core = "repositoryformatversion = 1\nquotePath = false\n"
        (folder / "config").write_text(f"[core]\n{core}[extensions]\n{settings}")
        (folder / "HEAD").write_text("ref: refs/heads/main\n")
        (folder / "info/attributes").write_text(ATTRIBUTES)

    def git(
        self,
        *arguments: str,
        worktree: Path | None = None,
        index: Path | None = None,
        stdin: bytes = b"",
        guarded: bool = False,
    ) -> bytes:
        # Every location is set, because a git hook that calls the grader has set them to its own.
        env = {
            "GIT_DIR": str(self.folder),
            "GIT_COMMON_DIR": str(self.folder),
            "GIT_OBJECT_DIRECTORY": str(self.folder / "objects"),
            "GIT_WORK_TREE": str(worktree or self.folder),
            "GIT_INDEX_FILE": str(index or self.folder / "index"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "HOME": os.devnull,  # git before 2.32 does not know GIT_CONFIG_GLOBAL
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "XDG_CONFIG_HOME": os.devnull,
            "GIT_NO_REPLACE_OBJECTS": "1",
            "GIT_OPTIONAL_LOCKS": "0",
        }
        return run_git(*arguments, cwd=worktree or self.folder, env=env, stdin=stdin, guarded=guarded)
