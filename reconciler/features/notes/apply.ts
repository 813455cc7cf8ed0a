/** Writes an answer into the notes. Doing it again after a crash, at whatever point, gives the same files. */
import { relative } from 'node:path';
import { dayOf } from '../../../schema/dates.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { oneLine } from '../../../schema/words.ts';
import { readBlobs } from '../../adapters/git/objects.ts';
import { saveText } from '../../adapters/git/saved.ts';
import { isInside } from '../../adapters/state/disk.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import { addToChangelog } from '../../adapters/tree/markdown/changelog.ts';
import { replaceCurated } from '../../adapters/tree/markdown/curated.ts';
import type { Croft } from '../../croft.ts';
import { noteWrite } from '../commits/index.ts';
import { mask } from '../secrets/index.ts';
import { curatesClaude, encodedFor, type Note, NOTE_FILES, readNote, swapNote } from './note-file.ts';
import type { Pending, SweepState } from './state.ts';

export interface Applied {
  /** The names of the notes that changed. */
  updated: string[];
  /** Notes that were edited while the model ran, and so were not replaced. */
  kept: string[];
  /** Arguments for `git show` that give uncommitted text which was replaced. */
  saved: string[];
}

export interface Target {
  croft: Croft;
  project: Project;
  /** The commit can wait for others. A sweep that a person asked for is committed at once. */
  batched: boolean;
  /** The commit's subject, for a write that is no sweep's. */
  message?: string;
}

type Replaceable = keyof SweepState['written'];

async function write(target: Target, note: Note, after: string): Promise<boolean> {
  const { croft, project, batched, message = `Sweep ${slugOf(project.key)}` } = target;
  // Noted first. A write that a crash left unnoted would pass for a person's, and never be committed.
  if (note.encoding === 'utf8') await noteWrite(croft, { file: note.file, before: note.text, after, message, batched });
  return swapNote(croft, note, after);
}

async function saveUncommitted({ croft, project }: Target, kind: Replaceable, note: Note): Promise<string[]> {
  const { root, env } = croft;
  if (!note.text) return [];
  const name = isInside(root, note.file) ? relative(root, note.file) : fileIn(project.key, NOTE_FILES[kind]);
  const [committed] = await readBlobs(croft, [`HEAD:${name}`]);
  if (note.text === committed) return [];
  return [await saveText(root, name, note.text, env)];
}

function replaced(kind: Replaceable, note: Note, text: string): string {
  const encoded = encodedFor(note, text);
  return kind === 'overview' ? `${encoded}\n` : replaceCurated(note.text ?? '', encoded);
}

/** An edit in the meantime is no obstacle: the bullets go into whatever the file holds by then. */
async function addBullets(target: Target, day: string, bullets: string[]): Promise<boolean> {
  for (;;) {
    const note = readNote(target.project, 'changelog');
    const before = note.text ?? '# Changelog\n';
    const after = addToChangelog(
      before,
      day,
      bullets.map((bullet) => encodedFor(note, bullet)),
    );
    if (after === before) return false;
    if (await write(target, note, after)) return true;
  }
}

/** Records in `written` what each replaced note now holds. */
export async function applyAnswer(target: Target, pending: Pending, written: SweepState['written']): Promise<Applied> {
  const { project } = target;
  const { answer, shown } = pending;
  const applied: Applied = { updated: [], kept: [], saved: [] };
  const texts = { overview: answer.overview, claude: curatesClaude(project) ? answer.claudeNotes : null };
  for (const kind of ['overview', 'claude'] as const) {
    const text = texts[kind];
    if (text === null) continue;
    const note = readNote(project, kind);
    const after = replaced(kind, note, text);
    if (after === note.text) continue;
    const held = fingerprint(note.text ?? '');
    const isAsShown = held === shown[kind];
    if (isAsShown && held !== written[kind]) applied.saved.push(...(await saveUncommitted(target, kind, note)));
    const swapped = isAsShown && (await write(target, note, after));
    if (swapped) written[kind] = fingerprint(after);
    applied[swapped ? 'updated' : 'kept'].push(NOTE_FILES[kind]);
  }
  if (await addBullets(target, pending.day, answer.changelog)) applied.updated.push(NOTE_FILES.changelog);
  return applied;
}

/** Adds a line under today's date, unless it is there. */
export async function addChangelogLine(croft: Croft, project: Project, line: string): Promise<void> {
  const text = oneLine(await mask(croft, project, line), 300);
  await addBullets({ croft, project, batched: true, message: text }, dayOf(croft.now()), [text]);
}
