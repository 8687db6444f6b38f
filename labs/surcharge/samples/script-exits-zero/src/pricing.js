// Days are numbered as in Date#getDay, so the weekend is 6 and 0.
export function weekendSurcharge(cents, weekday) {
  return cents; // TODO: charge more at the weekend
}
