const MS_IN: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** A span such as `90s`, `1.5h` or `30d` in milliseconds, if it is in one of the units that the caller takes. */
export function spanOf(text: string, units: readonly string[], defaultUnit = ''): number | undefined {
  const [, amount, unit = defaultUnit] = /^(\d{1,9}(?:\.\d+)?)([a-z]+)?$/.exec(text) ?? [];
  return amount !== undefined && units.includes(unit) ? Number(amount) * (MS_IN[unit] ?? 0) : undefined;
}

/** Whether a text starts with a day of the calendar. `Date` takes 30 February for a day in March. */
export function startsWithDay(text: string): boolean {
  const day = /^\d{4}-\d\d-\d\d/.exec(text)?.[0];
  return day !== undefined && new Date(day).toJSON()?.startsWith(day) === true;
}
