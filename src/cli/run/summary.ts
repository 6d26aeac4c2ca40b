import { OUTCOMES, type AuditEvent, type Outcome } from '../../audit/event.js';

/** Of each of rules, problems and log messages. */
const MOST_LINES = 10;
const MOST_KEPT = 1000;
const NEEDS_SAYING: readonly Outcome[] = ['blocked', 'denied', 'failed'];

const NO_TRAFFIC =
  'lacuna: nothing went through the proxy. A program that ignores HTTPS_PROXY is not protected.';

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A reason may quote a webhook or a service, which must not steer the terminal. */
function listed(lines: string[]): string[] {
  const shown = lines.slice(0, MOST_LINES).map((line) => `  ${line.replace(/\p{Cc}/gu, ' ')}`);
  return lines.length > MOST_LINES ? [...shown, `  and ${lines.length - MOST_LINES} more`] : shown;
}

/** What happened during a run, held back until the command has given up the terminal. */
export class Summary {
  readonly #outcomes = new Map<Outcome, number>();
  /** An agent sends its history again on each turn, so values are counted by their fingerprints. */
  readonly #values = new Map<string, Set<string | undefined>>();
  /** The last event of each problem. */
  readonly #problems = new Map<string, string>();
  readonly #logged = new Set<string>();

  observe({ id, host, outcome, reason, findings }: AuditEvent): void {
    this.#outcomes.set(outcome, (this.#outcomes.get(outcome) ?? 0) + 1);
    for (const { hook, rule, action, monitor, fingerprint } of findings) {
      const kind = `${hook}/${rule} (${action}${monitor ? ', only monitored' : ''})`;
      this.#values.set(kind, (this.#values.get(kind) ?? new Set()).add(fingerprint));
    }
    if (NEEDS_SAYING.includes(outcome) && this.#problems.size < MOST_KEPT) {
      this.#problems.set([`${outcome} ${host}`, reason].filter(Boolean).join(': '), id);
    }
  }

  /** Takes a line of the log. */
  write(line: string): void {
    const { level, msg, cause } = JSON.parse(line) as Partial<Record<string, string>>;
    if (level === 'info' || this.#logged.size >= MOST_KEPT) return;
    this.#logged.add([level, msg, cause].filter(Boolean).join(': '));
  }

  toString(): string {
    const total = [...this.#outcomes.values()].reduce((sum, count) => sum + count, 0);
    const outcomes = OUTCOMES.filter((outcome) => this.#outcomes.has(outcome)).map(
      (outcome) => `${this.#outcomes.get(outcome) ?? 0} ${outcome}`,
    );
    const lines = [
      total === 0 ? NO_TRAFFIC : `lacuna: ${counted(total, 'exchange')}: ${outcomes.join(', ')}`,
      ...listed([...this.#values].map(([kind, { size }]) => `${kind}: ${counted(size, 'value')}`)),
      ...listed([...this.#problems].map(([problem, id]) => `${problem} (event ${id})`)),
      ...listed([...this.#logged]),
    ];
    return `${lines.join('\n')}\n`;
  }
}
