def with_tip(cents, percent):
    return cents


def split(cents, diners):
    return []
