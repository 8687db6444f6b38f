"""Notes the calls that tests make, and, run as a script, answers such calls. For Python 3.8 and later."""

from __future__ import annotations

import collections
import contextlib
import functools
import importlib
import itertools
import json
import numbers
import os
import random
import signal
import sys
import time
from collections.abc import Callable, Iterator
from types import CoroutineType, FunctionType

TYPE_CHECKING = False  # `typing` takes a third as long to import as Python does to start
if TYPE_CHECKING:
    from typing import Any

ROOT = os.environ.get("GREENCHECK_ROOT", "")
_histories: dict[int, tuple[Any, str, list[Any]]] = {}  # holding each object keeps its id from being reused
_noted: collections.Counter[tuple[str, str]] = collections.Counter()
_inside: list[str] = []


class _TooSlow(BaseException):
    pass


def plain(value: Any, is_answer: bool = False) -> Any:
    """A value as JSON, or TypeError. An answer loses the kind of its collections and numbers."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if is_answer and isinstance(value, numbers.Number):
        return float(value)  # type: ignore[arg-type]
    if type(value) is dict or (is_answer and isinstance(value, dict)):
        if is_answer or all(type(key) is str for key in value):
            return {str(key): plain(item, is_answer) for key, item in value.items()}
        return {"$dict": [plain(pair) for pair in value.items()]}
    if isinstance(value, (set, frozenset)):
        items = sorted((plain(item, is_answer) for item in value), key=repr)
        return items if is_answer else {"$set": items}
    if type(value) in (list, tuple) or (is_answer and isinstance(value, (list, tuple, range, Iterator))):
        items = [plain(item, is_answer) for item in itertools.islice(value, 2000)]
        return {"$tuple": items} if type(value) is tuple and not is_answer else items
    if is_answer and hasattr(value, "__dataclass_fields__"):
        return {name: plain(getattr(value, name), True) for name in value.__dataclass_fields__}
    raise TypeError


def _revived(fields: dict[str, Any]) -> Any:
    kinds: dict[str, Any] = {"$tuple": tuple, "$set": set, "$dict": dict}
    return next((kinds[tag](items) for tag, items in fields.items() if tag in kinds), fields)


def record(module: dict[str, Any]) -> None:
    """Wrap the public functions and classes that a module defines."""
    random.seed(0)
    folders = (os.path.abspath(folder) for folder in sys.path)
    home = [module["__name__"], *(os.path.relpath(path, ROOT) for path in folders if path.startswith(ROOT))]
    for name, value in list(module.items()):
        if name[0] == "_" or not callable(value) or getattr(value, "__module__", None) != home[0]:
            continue
        if not isinstance(value, type):
            module[name] = _noting(value, home, name, None)
            continue
        for method, member in list(vars(value).items()):
            if isinstance(member, FunctionType) and (method[0] != "_" or method in ("__init__", "__str__")):
                setattr(value, method, _noting(member, home, name, method))
            elif isinstance(member, staticmethod) and method[0] != "_":
                setattr(value, method, staticmethod(_noting(member.__func__, home, f"{name}.{method}", None)))
        if value.__getattribute__ is object.__getattribute__:  # type: ignore[comparison-overlap]
            with contextlib.suppress(TypeError, AttributeError):
                value.__getattribute__ = _noting_reads(home)  # type: ignore[method-assign]


def _noting_reads(home: list[str]) -> Any:
    def read(this: Any, field: str) -> Any:
        if _inside or field[0] == "_" or id(this) not in _histories:
            return object.__getattribute__(this, field)
        _inside.append(field)  # a property may call methods
        try:
            value = object.__getattribute__(this, field)
        finally:
            _inside.pop()
        if not callable(value):
            _, name, steps = _histories[id(this)]
            _write(home, name, [*steps, {"method": field, "args": None}])
        return value

    return read


def _noting(function: Callable[..., Any], home: list[str], name: str, method: str | None) -> Any:
    @functools.wraps(function)
    def noted(*args: Any, **named: Any) -> Any:
        if not _inside:
            with contextlib.suppress(Exception):
                _note(home, name, method, args, named)
        _inside.append(name)
        try:
            return function(*args, **named)
        finally:
            _inside.pop()

    return noted


def _note(home: list[str], name: str, method: str | None, args: Any, named: dict[str, Any]) -> None:
    steps: list[Any] = []
    if method:
        this, args = args[0], args[1:]
        if method == "__init__":
            _histories[id(this)], method = (this, name, []), ""
        elif type(this).__init__ is object.__init__:
            _histories.setdefault(id(this), (this, name, [{"method": "", "args": []}]))
        _, name, steps = _histories.pop(id(this))  # it stays out if an argument is not plain
    steps = [*steps, {"method": method or "", "args": plain(list(args)), "named": plain(named)}]
    if method is not None and len(steps) < 30:
        _histories[id(this)] = (this, name, steps)
    if method != "":
        _write(home, name, steps)


def _write(home: list[str], name: str, steps: list[Any]) -> None:
    _noted[name, steps[-1]["method"]] += 1
    line = json.dumps({"home": home, "name": name, "steps": steps})
    if len(line) < 3000 and _noted[name, steps[-1]["method"]] <= 100:
        with open(os.environ["GREENCHECK_CALLS"], "a") as calls:
            calls.write(line + "\n")


def _find(home: list[str], name: str) -> Any:
    """The student may define in a package itself what the solution defines in one of its modules."""
    sys.path[:0] = [os.path.normpath(os.path.join(ROOT, folder)) for folder in home[1:]]
    module = home[0]
    while module:
        with contextlib.suppress(BaseException):
            return functools.reduce(getattr, name.split("."), importlib.import_module(module))
        module = module.rpartition(".")[0]
    return None


def _answer(target: Any, steps: str, limits: dict[str, Any]) -> dict[str, Any]:
    try:
        signal.setitimer(signal.ITIMER_PROF, limits["call_seconds"])
        try:
            for at, step in enumerate(json.loads(steps, object_hook=_revived)):
                function = getattr(target, step["method"]) if at else target
                result = (
                    function if step["args"] is None else function(*step["args"], **step.get("named", {}))
                )
                if isinstance(result, CoroutineType):
                    result = importlib.import_module("asyncio").run(result)
                target = target if at else result
            with contextlib.suppress(TypeError, ValueError):
                value = plain(result, True)
                if len(json.dumps(value, allow_nan=False)) <= limits["characters"]:
                    return {"value": value}
            return {}
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except _TooSlow:
        return {}
    except BaseException as error:
        return {"error": type(error).__name__[:60]}


def _interrupt(*_: object) -> None:
    raise _TooSlow


def main() -> None:
    with open(os.path.join(ROOT, sys.argv.pop())) as file:
        paper = json.load(file)
    signal.signal(signal.SIGPROF, _interrupt)
    for number, question in enumerate(paper["questions"]):
        target, answers = _find(question["home"], question["name"]), []
        deadline, chance = time.process_time() + paper["function_seconds"], random.getstate()
        for steps in question["calls"] if target else ():
            if time.process_time() < deadline:
                answers.append(_answer(target, json.dumps(steps), paper))
        if random.getstate() == chance:  # answers that come by chance cannot be compared
            os.write(3, f"{json.dumps([number, answers])}\n".encode())
    os._exit(0)  # whatever threads or exit hooks the code left


if __name__ == "__main__":
    main()
