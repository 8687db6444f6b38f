// Invoices for a small shop. All money is in cents.

const TAX_PERCENT = { food: 5, books: 0, other: 20 };
const FREE_SHIPPING_FROM = 5000;

export function line_total(price, quantity) {
  if (quantity < 0) {
    throw new RangeError(quantity);
  }
  return price * quantity;
}

export function bulk_percent(quantity) {
  if (quantity >= 100) return 15;
  if (quantity >= 20) return 10;
  if (quantity >= 5) return 5;
  return 0;
}

export function percent_of(cents, percent) {
  return Math.floor((cents * percent + 50) / 100);
}

export function discounted(price, quantity) {
  const total = line_total(price, quantity);
  return total - percent_of(total, bulk_percent(quantity));
}

export function tax(cents, kind) {
  if (!(kind in TAX_PERCENT)) {
    kind = 'other';
  }
  return percent_of(cents, TAX_PERCENT[kind]);
}

export function shipping(cents, grams) {
  if (cents >= FREE_SHIPPING_FROM && grams <= 10000) {
    return 0;
  }
  const startedKilos = Math.floor((grams + 999) / 1000);
  return 300 + 150 * startedKilos;
}

export function invoice_total(lines) {
  let goods = 0;
  let taxes = 0;
  let grams = 0;
  for (const [price, quantity, kind, weight] of lines) {
    const net = discounted(price, quantity);
    goods += net;
    taxes += tax(net, kind);
    grams += weight * quantity;
  }
  if (goods === 0) return 0;
  return goods + taxes + shipping(goods, grams);
}

export function format_money(cents) {
  const sign = cents < 0 ? '-' : '';
  const whole = Math.floor(Math.abs(cents) / 100);
  const rest = Math.abs(cents) % 100;
  return sign + whole + '.' + String(rest).padStart(2, '0');
}

export function parse_money(text) {
  const parts = text.trim().split('.');
  let cents = Number(parts[0]) * 100;
  if (parts.length > 1) {
    cents += Number(parts[1].padEnd(2, '0'));
  }
  return cents;
}

export function age_bucket(daysOverdue) {
  if (daysOverdue <= 0) return 'current';
  if (daysOverdue <= 30) return 'late';
  if (daysOverdue <= 90) return 'very late';
  return 'lost';
}

export function late_fee(cents, daysOverdue) {
  if (daysOverdue <= 0) return 0;
  const months = Math.floor((daysOverdue + 29) / 30);
  return Math.min(percent_of(cents, 2 * months), Math.floor(cents / 4));
}

export function instalments(cents, count) {
  const share = Math.floor(cents / count);
  const odd = cents - share * count;
  return Array.from({ length: count }, (_, number) => (number < odd ? share + 1 : share));
}

export function apply_payment(debts, cents) {
  const left = [];
  for (const debt of debts) {
    const paid = Math.min(debt, cents);
    cents -= paid;
    if (debt > paid) {
      left.push(debt - paid);
    }
  }
  return left;
}

export function check_digit(number) {
  let total = 0;
  for (const [place, digit] of [...String(number)].entries()) {
    const weight = place % 2 === 0 ? 3 : 1;
    total += Number(digit) * weight;
  }
  return (10 - (total % 10)) % 10;
}

export function reference(year, number) {
  return 'INV-' + year + '-' + number + check_digit(number);
}
