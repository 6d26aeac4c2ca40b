import type { HookMeta } from '../hooks/hook.js';
import { addMark } from '../payload/marks.js';
import type { Passage } from '../payload/passage.js';
import type { Reading } from '../payload/reading.js';
import type { Scope } from '../vault/scope.js';
import { findTokens } from '../vault/token.js';
import type { TextEdit } from '../wire/patch.js';
import { actionOf, type Findings, type Hit } from './hits.js';
import { askJudges, type Stop } from './judging.js';
import { fixedWriting, Masking, RANK } from './masking.js';
import type { Pace } from './pace.js';
import { enforces, type ActiveHooks, type Rules } from './rules.js';
import type { Scanner } from './scanner.js';

export interface ReviewContext {
  rules: Rules;
  scanner: Scanner;
  scope: Scope;
  hooks: ActiveHooks;
  meta: HookMeta;
  findings: Findings;
  /** Set on a thread that serves streams too. */
  pace?: Pace;
}

/** Why a mask cannot be written into a passage. */
export function obstacle({ readonly, node }: Passage): string | undefined {
  return readonly ?? (node.kind === 'number' ? 'a JSON number cannot hold a mask' : undefined);
}

/** Runs the hooks over the passages of one message, and gathers what they ask for. */
export class Review {
  readonly masking: Masking;
  /** Text that the vendor wrote. It goes back as the vendor wrote it, and no rule touches it. */
  readonly written = new Set<Passage>();
  /** The passages that block the message. */
  readonly causes = new Set<Passage>();
  readonly hits: [Passage, Hit][] = [];
  stop: Stop | undefined;
  /** The first hit that asks for an edit, to name if the edit cannot be made. */
  firstEdit: Hit | undefined;

  constructor(private readonly context: ReviewContext) {
    this.masking = new Masking(context.scope);
  }

  /** A `sealed` message cannot be edited, so no text in it can be turned back into the vendor's. */
  async run(passages: readonly Passage[], sealed: boolean): Promise<void> {
    const { hooks, scanner, scope, meta, pace } = this.context;
    const fromClient = meta.stage === 'request';
    for (const passage of passages) {
      const { text, role, policy } = passage;
      const replayed = fromClient && role === 'assistant' && policy === 'content';
      const written = replayed ? scope.written(text) : undefined;
      if (written && !(sealed && written.length > 0)) {
        this.giveBack(passage, written);
        continue;
      }
      const hits = scanner.hits(hooks.detectors, passage);
      for (const hit of hits) this.take(passage, hit);
      if (fromClient && scope.hasValues) this.takeKnownValues(passage, hits);
      const pause = pace?.after(text.length, this.hits.length);
      if (pause) await pause;
    }
    // A message that is already blocked is not sent to a webhook either.
    if (hooks.judges.length === 0 || this.stop) return;
    const judged = await askJudges(hooks.judges, passages, this.context);
    for (const [passage, hit] of judged.hits)
      if (!this.written.has(passage)) this.take(passage, hit);
    this.stop ??= judged.stop;
  }

  /** Adds each canary's marker to the end of the system prompt. It says whether there was one. */
  injectCanaries({ passages, sealed }: Reading): boolean {
    const { canaries } = this.context.hooks;
    if (canaries.length === 0 || sealed !== undefined) return false;
    const system = passages.filter((p) => p.role === 'system' && p.policy === 'content' && !p.file);
    const prompt = system.findLast(({ message }) => message === 0);
    const absent = canaries.filter(({ marker }) => !prompt?.text.includes(marker));
    if (!prompt || absent.length === 0) return false;
    const text = absent.map(({ marker }) => `\n\n[${marker}]`).join('');
    const end = prompt.text.length;
    const writing = fixedWriting(text, RANK.inject, false);
    addMark(this.masking.marks, prompt, { start: end, end, writing });
    return true;
  }

  private take(passage: Passage, hit: Hit): void {
    const { hook, rule } = hit;
    const signed = passage.policy === 'signed';
    const action = signed ? 'audit' : actionOf(hit);
    this.hits.push([passage, hit]);
    this.context.findings.hit(hit, passage.address, action);
    if (signed || !enforces(hook)) return;
    const cannot = action === 'block' ? undefined : obstacle(passage);
    if (action !== 'block' && cannot === undefined) {
      this.firstEdit ??= hit;
      this.masking.add(passage, hit);
      return;
    }
    const what = rule === hook.id ? 'a match' : `a value (${rule})`;
    const where = passage.place ?? passage.address;
    const reason = `hook "${hook.id}" found ${what} in ${where}${cannot ? `, and ${cannot}` : ''}`;
    this.causes.add(passage);
    this.stop ??= { hook, rule, reason };
  }

  /** A restored value comes back without the context that found it, so the vault is a detector too. */
  private takeKnownValues(passage: Passage, found: readonly Hit[]): void {
    const { scope, scanner, hooks, rules } = this.context;
    const known = scope.findValues(passage.text);
    if (known.length === 0) return;
    const taken = new Set(found.map(({ hook, start, end }) => `${start} ${end} ${hook.id}`));
    const active = [...hooks.detectors, ...hooks.judges].map(({ hook }) => hook);
    for (const { start, end, entry } of known) {
      // A value outlives the name of its hook: its token is still restored, so it must still be found.
      const orphan = !rules.policy.hooks.some(({ id }) => id === entry.hook);
      const hook = active.find(({ id, action }) =>
        orphan ? action === 'tokenize' : id === entry.hook,
      );
      const seen = taken.has(`${start} ${end} ${hook?.id ?? ''}`);
      const hit =
        hook && !seen && scanner.hit(hook, { rule: entry.rule, start, end }, passage.text);
      if (hit) this.take(passage, hit);
    }
  }

  private giveBack(passage: Passage, edits: readonly TextEdit[]): void {
    const { scope, rules, findings } = this.context;
    this.written.add(passage);
    for (const { start, end, text } of edits) {
      addMark(this.masking.marks, passage, {
        start,
        end,
        writing: fixedWriting(text, RANK.whole, false),
      });
      const known = scope.value(findTokens(text)[0]?.id ?? '');
      if (!known) continue;
      const { rule, value } = known;
      const place = { address: passage.address, start, end, fingerprint: rules.fingerprint(value) };
      findings.add({ id: known.hook, mode: 'enforce' }, { rule, action: 'tokenize', ...place });
    }
  }
}
