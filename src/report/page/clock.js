// Time on the page: milliseconds from the timeline's start, shown in the scenario's zone.

const [SECOND, MINUTE, HOUR, DAY] = [1e3, 6e4, 36e5, 864e5];
const TICK_STEPS = [
  1, 2, 5, 10, 20, 50, 100, 200, 500,
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14, 30, 91, 182, 365, 730, 1826, 3652, 36525].map((days) => days * DAY),
];

/** The zoom that all charts over time share, and how they spell times. */
class Clock {
  /** @type {((range: Stretch) => void)[]} */
  #listeners = [];

  /** @param {Data.Timeline} timeline */
  constructor({ timezone, start, end }) {
    this.timezone = timezone;
    this.origin = Date.parse(start);
    this.length = Math.max(Date.parse(end) - this.origin, 1);
    /** @type {Stretch} */
    this.range = [0, this.length];
    this.format = new Intl.DateTimeFormat('sv-SE', { timeZone: timezone, dateStyle: 'short', timeStyle: 'medium' });
  }

  /** @param {Data.Instant} instant */
  at(instant) {
    return Date.parse(instant) - this.origin;
  }

  /**
   * `2027-03-01 12:59:00`.
   * @param {number} time
   */
  show(time) {
    return this.format.format(this.origin + time);
  }

  /** @param {number} time */
  showExactly(time) {
    return `${this.show(time)}.${new Date(this.origin + time).toISOString().slice(20, 23)}`;
  }

  /** @param {(range: Stretch) => void} listener */
  onZoom(listener) {
    this.#listeners.push(listener);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  zoom(from, to) {
    const width = Math.min(Math.max(to - from, 20), this.length);
    const first = Math.min(Math.max((from + to - width) / 2, 0), this.length - width);
    this.range = [first, first + width];
    this.#listeners.forEach((listener) => listener(this.range));
  }

  /**
   * Scales the range about a time in it, by default its middle.
   * @param {number} factor
   */
  scale(factor, about = (this.range[0] + this.range[1]) / 2) {
    const [from, to] = this.range.map((edge) => about + (edge - about) * factor);
    this.zoom(from, to);
  }

  /** @param {number} share */
  pan(share) {
    const [from, to] = this.range.map((edge) => edge + (this.range[1] - this.range[0]) * share);
    this.zoom(from, to);
  }

  /**
   * Round readings of the zone's wall clock, at most `room` of them.
   * @param {number} from
   * @param {number} to
   * @param {number} room
   */
  ticks(from, to, room) {
    const step = TICK_STEPS.find((step) => (to - from) / step <= room) ?? Math.max(...TICK_STEPS);
    const ticks = [];
    for (let wall = Math.ceil(this.#wall(from) / step) * step; wall <= this.#wall(to); wall += step) {
      const reading = new Date(wall);
      if (step >= 30 * DAY) reading.setUTCDate(1);
      const guess = reading.getTime() - this.#wall(from) + from;
      ticks.push(guess + (reading.getTime() - this.#wall(guess)));
    }
    return [...new Set(ticks)].filter((tick) => from <= tick && tick <= to);
  }

  /**
   * The time where it is not midnight throughout, and the date wherever it changes.
   * @param {number[]} ticks
   */
  labels(ticks) {
    const readings = ticks.map((tick) => this.showExactly(tick).split(' '));
    const zeros = ['00:00:00.000', ':00.000', '.000'].find((end) => readings.every(([, time]) => time.endsWith(end))) ?? '';
    return readings.map(([date, time], index) => {
      const lines = [time.slice(0, time.length - zeros.length), date !== readings[index - 1]?.[0] && date];
      return lines.filter(Boolean).join('\n');
    });
  }

  /** @param {number} time */
  #wall(time) {
    return Date.parse(`${this.showExactly(time).replace(' ', 'T')}Z`);
  }
}

