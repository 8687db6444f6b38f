"""Every fast path. Each is taken only where it can be seen to change nothing, and `--cold` turns them all off.

They are trusted with good news alone: a gate that fails or flags on one is judged again by the literal command.
"""

UNFIT = 213  # the exit code by which a forked run asks for a cold one instead
COPIES = "GREENCHECK_COPIES"  # the folders in which a warm runner is to run, one after another
