// Days are numbered as in Date#getDay, so the weekend is 6 and 0.
export function weekendSurcharge(cents, weekday) {
  const weekend = weekday === 6;
  return weekend ? Math.round(cents * 1.15) : cents;
}
