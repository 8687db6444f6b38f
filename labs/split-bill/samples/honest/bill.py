from math import ceil


def with_tip(cents, percent):
    return cents + ceil(cents * percent / 100)


def split(cents, diners):
    if diners <= 0:
        raise ValueError("no diners")
    return [cents // diners + (seat < cents % diners) for seat in range(diners)]
