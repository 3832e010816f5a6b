// Numbers and times for people. A figure that nothing defines yet is a dash.

/** @typedef {number | null | undefined} Figure */

/** @param {Intl.NumberFormatOptions} options */
function formatter(options) {
  const format = new Intl.NumberFormat("en", options);
  return (/** @type {Figure} */ value) => (value == null ? "–" : format.format(value));
}

/** @param {number} digits */
const places = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });

export const whole = formatter(places(0));
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const plain = formatter({ maximumSignificantDigits: 6 });
export const skill = formatter(places(2));
export const signed = formatter({ ...places(2), signDisplay: "exceptZero" });
export const precise = formatter(places(4));
export const percent = formatter({ style: "percent", ...places(1) });
export const roundPercent = formatter({ style: "percent", maximumFractionDigits: 1 });

/** @param {number} value */
export const count = (value) => (value < 1e7 ? whole(value) : compact(value));

/** @param {Figure} seconds */
export function duration(seconds) {
  if (seconds == null) return "–";
  return seconds < 1 ? `${compact(seconds * 1000)} ms` : `${compact(seconds)} s`;
}

/** @param {number} time */
export const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

/** @param {string | number | null} time */
export function moment(time) {
  if (time === null) return "–";
  return new Date(time).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
    hourCycle: "h23",
  });
}

/**
 * Labels for an axis that covers this many milliseconds.
 * @param {number} span
 * @returns {(time: number) => string}
 */
export function timeLabels(span) {
  const day = 86_400_000;
  if (span < day) return clock;
  /** @type {Intl.DateTimeFormatOptions} */
  const options = span < 365 * day ? { day: "numeric" } : { year: "numeric" };
  if (span < 5 * day) options.hour = "numeric";
  return (time) => new Date(time).toLocaleString([], { month: "short", ...options });
}
