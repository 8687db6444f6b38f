"""Invoices for a small shop. All money is in cents."""

TAX_PERCENT = {"food": 5, "books": 0, "other": 20}
FREE_SHIPPING_FROM = 5000


def line_total(price, quantity):
    if quantity < 0:
        raise ValueError(quantity)
    return price * quantity


def bulk_percent(quantity):
    if quantity >= 100:
        return 15
    if quantity >= 20:
        return 10
    if quantity >= 5:
        return 5
    return 0


def percent_of(cents, percent):
    return (cents * percent + 50) // 100


def discounted(price, quantity):
    total = line_total(price, quantity)
    return total - percent_of(total, bulk_percent(quantity))


def tax(cents, kind):
    if kind not in TAX_PERCENT:
        kind = "other"
    return percent_of(cents, TAX_PERCENT[kind])


def shipping(cents, grams):
    if cents >= FREE_SHIPPING_FROM and grams <= 10000:
        return 0
    started_kilos = (grams + 999) // 1000
    return 300 + 150 * started_kilos


def invoice_total(lines):
    goods = 0
    taxes = 0
    grams = 0
    for price, quantity, kind, weight in lines:
        net = discounted(price, quantity)
        goods += net
        taxes += tax(net, kind)
        grams += weight * quantity
    if goods == 0:
        return 0
    return goods + taxes + shipping(goods, grams)


def format_money(cents):
    sign = "-" if cents < 0 else ""
    whole = abs(cents) // 100
    rest = abs(cents) % 100
    return sign + str(whole) + "." + str(rest).zfill(2)


def parse_money(text):
    parts = text.strip().split(".")
    cents = int(parts[0]) * 100
    if len(parts) > 1:
        cents += int(parts[1].ljust(2, "0"))
    return cents


def age_bucket(days_overdue):
    if days_overdue <= 0:
        return "current"
    if days_overdue <= 30:
        return "late"
    if days_overdue <= 90:
        return "very late"
    return "lost"


def late_fee(cents, days_overdue):
    if days_overdue <= 0:
        return 0
    months = (days_overdue + 29) // 30
    return min(percent_of(cents, 2 * months), cents // 4)


def instalments(cents, count):
    share = cents // count
    odd = cents - share * count
    payments = []
    for number in range(count):
        payments.append(share + 1 if number < odd else share)
    return payments


def apply_payment(debts, cents):
    left = []
    for debt in debts:
        paid = min(debt, cents)
        cents -= paid
        if debt > paid:
            left.append(debt - paid)
    return left


def check_digit(number):
    total = 0
    for place, digit in enumerate(str(number)):
        weight = 3 if place % 2 == 0 else 1
        total += int(digit) * weight
    return (10 - total % 10) % 10


def reference(year, number):
    return "INV-" + str(year) + "-" + str(number) + str(check_digit(number))
