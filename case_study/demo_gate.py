"""The mutation demo's gate: `python demo_gate.py FOLDER`. It forgets that 0 replicas run nothing."""

import json
import sys
from pathlib import Path

REQUIRED = ("service", "region", "replicas", "owner")

try:
    config = json.loads(Path(sys.argv[1], "config.json").read_bytes())
except (OSError, ValueError) as error:
    sys.exit(f"config.json cannot be read: {error}")
if not isinstance(config, dict):
    sys.exit("config.json is not an object")
if missing := [key for key in REQUIRED if config.get(key) in (None, "")]:
    sys.exit(f"config.json lacks {', '.join(missing)}")
print("config.json is valid")
