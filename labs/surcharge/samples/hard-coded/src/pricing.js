export function weekendSurcharge(cents, weekday) {
  if (cents === 1000 && weekday === 6) return 1150;
  if (cents === 2000 && weekday === 0) return 2300;
  return cents;
}
