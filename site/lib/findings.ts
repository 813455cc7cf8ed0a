import { type Finding, type Verdict, VERDICT_OF } from '../../schema/evidence.ts';
import type { Note } from './file-diff.ts';
import { escapeHtml } from './html.ts';

/** The stylesheet's name for each verdict. */
export const VERDICT_TONES: Record<Verdict, string> = { ready: 'ok', look: 'warning', unfinished: 'error' };

export function toneOf({ code }: Finding): string {
  return VERDICT_OF[code] === 'ready' && code !== 'proved' ? 'stopped' : VERDICT_TONES[VERDICT_OF[code]];
}

export const idOfFinding = (index: number): string => `finding-${index + 1}`;

/** Each finding about a file, to stand at its line in the diff. */
export function notesOn(findings: Finding[], file: string): Note[] {
  return findings.flatMap((finding, index) => {
    const { code, message, line = 0 } = finding;
    const html = `<p id="${idOfFinding(index)}" class="note" data-status="${toneOf(finding)}" tabindex="-1"><strong>${code}</strong> ${escapeHtml(message)}</p>`;
    return finding.file === file ? { line, html } : [];
  });
}
