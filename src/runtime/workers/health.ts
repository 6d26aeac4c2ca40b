import type { SinkHealth } from '../../audit/sinks/sinks.js';
import type { AuditHealth } from '../../audit/trail.js';

export const NOTHING_WRONG: AuditHealth = {
  ready: true,
  queueDepth: 0,
  lost: 0,
  lostCaptures: 0,
  lostLines: 0,
  sinks: [],
};

/** All workers look at one store and one cursor, so a sink is as bad as its worst report. */
function worstSinks(reports: SinkHealth[]): SinkHealth[] {
  const sinks = new Map<string, SinkHealth>();
  for (const report of reports) {
    const { backlog, error } = sinks.get(report.id) ?? report;
    sinks.set(report.id, {
      ...report,
      backlog: Math.max(backlog, report.backlog),
      error: error ?? report.error,
    });
  }
  return [...sinks.values()];
}

export function combined(a: AuditHealth, b: AuditHealth): AuditHealth {
  return {
    ready: a.ready && b.ready,
    reason: a.reason ?? b.reason,
    queueDepth: a.queueDepth + b.queueDepth,
    lost: a.lost + b.lost,
    lostCaptures: a.lostCaptures + b.lostCaptures,
    lostLines: a.lostLines + b.lostLines,
    sinks: worstSinks([...a.sinks, ...b.sinks]),
  };
}

/** What stays of a worker that has ended: its counts, which must never fall. */
export function countsOf({ lost, lostCaptures, lostLines }: AuditHealth): AuditHealth {
  return { ...NOTHING_WRONG, lost, lostCaptures, lostLines };
}
