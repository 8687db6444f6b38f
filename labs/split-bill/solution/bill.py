def with_tip(cents, percent):
    return cents + (cents * percent + 99) // 100


def split(cents, diners):
    if diners < 1:
        raise ValueError("somebody must pay")
    share, odd = divmod(cents, diners)
    return [share + 1] * odd + [share] * (diners - odd)
