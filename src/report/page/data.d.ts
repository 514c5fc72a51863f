// The JSON that mod.rs puts in a page.

declare namespace Data {
  type Page = RunPage | SweepPage | VaryPage | TablePage;
  /** RFC 3339, in UTC. */
  type Instant = string;
  type Clock = 'virtual' | 'real';
  type FirstFew<Item> = { count: number; shown: Item[] };

  interface Judged {
    ok: boolean;
    digest: string;
    events: number;
    command: string;
    clock: Clock;
    invariants: Invariant[];
    markers: Marker[];
    thresholds: Threshold[];
    measures: Measures;
  }

  interface RunPage extends Judged {
    page: 'run';
    seed: string;
    players: number;
    steps: number;
    knobs: Record<string, unknown>;
    live: Live;
    violations: Violation[];
    timeline: Timeline;
    over_time: OverTime;
    boards: FirstFew<Board>;
  }

  interface SweepPage extends Judged {
    page: 'sweep';
    seeds: number;
    range: string;
    shard: string | null;
    interrupted: boolean;
    failures: Failure[];
    slowest: { seed: string; histogram: string; p99_us: number; command: string }[];
  }

  interface VaryPage {
    page: 'vary';
    ok: boolean;
    seed: string;
    key: string;
    command: string;
    clock: Clock;
    table: string[][];
    caveat: string | null;
    runs: { value: string; folder: string; ok: boolean; result: string; sizing: Record<Sizing, number | null> }[];
  }

  interface TablePage {
    page: 'table';
    title: string;
    rows: number;
    truncated: boolean;
    warnings: FirstFew<string>;
    changes: FirstFew<string> | null;
    timeline: Timeline;
  }

  interface Invariant {
    name: string;
    says: string;
    needs: 'journal' | 'clients' | 'truth';
    checks: number;
    violations: number;
  }

  interface Marker {
    name: string;
    count: number;
  }

  interface Threshold {
    name: string;
    rule: string;
    outcome: 'held' | 'failed' | 'error' | 'deferred';
    value: number | null;
    detail: string;
  }

  interface Violation {
    invariant: string;
    cause: string;
    at: Instant;
    message: string;
    lines: [at: Instant, fault: boolean, text: string][];
    earlier: number;
  }

  interface Failure {
    invariant: string;
    cause: string;
    message: string;
    seed: string;
    count: number;
    steps_before: number;
    steps_after: number;
    command: string;
  }

  /** `load` gives the figures, and `replay` of a database the rest. */
  interface Live {
    journal?: true;
    kills?: number;
    kept_up?: boolean;
    speed?: number;
    ledger?: Discrepancy[];
  }

  interface Discrepancy {
    /** How many share its finding; the page holds only the first few. */
    alike: number;
    key: string;
    kind: 'doubled' | 'missing' | 'unknown';
    player: number | null;
    granted: number;
    committed: number;
    handed_out: number;
    acknowledged: boolean;
    finding: string;
  }

  type Sizing =
    | 'peak_requests_per_s' | 'peak_downloads_per_s' | 'rejected_share'
    | `${'request' | 'download'}_${'p50' | 'p99'}_us`
    | `peak_${'edge' | 'origin'}_gbit_per_s`
    | `${'edge' | 'origin'}_bytes`;

  interface Measures {
    histograms: Histogram[];
    series: [name: string, total: string, peak: string, share: string | null][];
    caveat: string | null;
  }

  /** In microseconds. */
  interface Histogram {
    name: string;
    clock: Clock;
    count: number;
    figures: [p50: number, p90: number, p99: number, p999: number, max: number];
    points_per_nine: number;
    curve: number[];
  }

  type Unit = 'count' | 'bytes' | 'level';

  interface OverTime {
    interval_ms: number;
    slice_ms: number;
    /** A histogram with no sample in any interval is absent. */
    latencies: Partial<Record<string, [interval: number, p50: number, p99: number, max: number][]>>;
    series: Record<string, { unit: Unit; totals: number[]; peaks: number[] }>;
  }

  interface Timeline {
    timezone: string;
    start: Instant;
    end: Instant;
    lanes: Lane[];
  }

  interface Lane {
    label: string;
    activity: boolean;
    tracks: Track[];
  }

  /** The page itself adds `bad`, for violations. */
  type Kind = 'window' | 'skipped' | 'stage' | 'fault' | 'outage' | 'down' | 'clock' | 'hook' | 'edit' | 'refused' | 'bad';
  type Track = [kind: Kind, marks: Mark[]];
  /** In milliseconds from the timeline's start. */
  type Mark = [from: number, to: number, joined: number, text: string];

  interface Board {
    /** Its start, in Unix seconds. */
    season: number;
    zone: number;
    board: 'heaven' | 'earth';
    survivors: number[];
    rounds: Series[][];
    champion: number | null;
  }

  interface Series {
    players: [number | null, number | null];
    wins: [number, number];
  }
}
