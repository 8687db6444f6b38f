import functools

LIMIT = 5


def at_import(x):
    return x + x


TABLE = at_import(LIMIT)


def behind_cache(x):
    return x + x


@functools.lru_cache
def cached(x):
    return behind_cache(x)


def in_fixture(x):
    return x + x


def in_subprocess(x):
    return x + x


def order_dependent(x):
    return x + x


STATE = []


def leaky(x):
    STATE.append(x + x)
    return len(STATE)
