/** A task file: optional front matter, the prompt, and the entries that Croft adds under `## Result`. */
import anyAscii from 'any-ascii';
import dayjs from 'dayjs';
import * as z from 'zod';
import { engineName } from './engines.ts';
import { type Finding, FINDING_CODES, type FindingCode, placeOf, type Verdict, VERDICTS } from './evidence.ts';
import { fault, flag, listOf, numeric, oneOf, section, text } from './fields.ts';
import { LINE_END, makeParsable, OPENING, splitTask } from './front-matter.ts';
import { argument, branchName, permissionMode } from './inheritable.ts';
import { slugify, withoutAccents } from './names.ts';
import { type Place, type Problem, problemIn } from './problem.ts';
import { salvage } from './salvage.ts';
import { findWord, fold } from './spelling.ts';
import { findMeantKey } from './task-keys.ts';
import { hasEnded, TASK_STATUSES } from './task-status.ts';
import { oneLine } from './words.ts';
import { MAX_YAML_BYTES, readYaml, type YamlSource } from './yaml-source.ts';

/** What Croft writes beside `status` and `verdict`. Fingerprints of these are stored, so the list must never change. */
export const OWN_KEYS = ['branch', 'head', 'chat', 'machine', 'pr'] as const;
export type OwnKeys = Partial<Record<(typeof OWN_KEYS)[number], string>> & { verdict?: Verdict };

export const MAX_TASK_TEXT_BYTES = 100_000;

/**
 * `Fix Login.md` and `fix-login` name one task. Records, branches and claims are stored under the name, so it must
 * never change. That is why only a name with no ASCII letter or digit is transliterated: `修正-login.md` is `login`.
 */
export function taskNameOf(given: string): string {
  const stem = given.replace(/^.*\/|\.md$/gi, '');
  return slugify(withoutAccents(stem)) || slugify(anyAscii(stem.normalize()));
}

const PRIORITY_WORDS = new Map([
  ['critical', 0],
  ['urgent', 0],
  ['highest', 0],
  ['high', 1],
  ['medium', 2],
  ['normal', 2],
  ['low', 3],
  ['lowest', 4],
]);

const priority = z.preprocess(
  (value) => (typeof value === 'string' ? (PRIORITY_WORDS.get(fold(value)) ?? value.replace(/^p(?=\d$)/i, '')) : value),
  numeric(z.custom<number>(Number.isFinite, fault('is not a priority', 'Write a number, or high, medium or low.'))),
);

/** "In Progress" is Backlog.md's word. Like `running`, it asks nothing of Croft. */
const status = z.preprocess(
  (value) => (typeof value === 'string' && fold(value) === 'inprogress' ? 'running' : value),
  oneOf(TASK_STATUSES),
);

const taskName = text.transform((given) => taskNameOf(given) || given);
const taskNames = listOf(taskName, { commas: true }).default([]);

const frontShape = {
  status: status.default('todo'),
  title: text.optional().catch(undefined),
  after: taskNames,
  /** Backlog.md's name for `after`. */
  dependencies: taskNames,
  priority: priority.optional(),
  split: flag.optional(),
  parent: taskName.optional().catch(undefined),
  /** The address of the issue that it comes from. */
  source: text.optional().catch(undefined),
  host: text.optional(),
  engine: engineName.optional(),
  model: argument.optional(),
  permissionMode: permissionMode.optional(),
  tools: listOf(text, { commas: true }).optional(),
  base: branchName.optional(),
  check: text.optional(),
  branch: text.optional(),
  head: text.optional(),
  verdict: oneOf(VERDICTS).optional().catch(undefined),
  chat: text.optional(),
  machine: text.optional(),
  pr: text.optional(),
};
const frontSchema = section(frontShape);

export interface TaskFile extends Omit<z.output<typeof frontSchema>, 'title' | 'dependencies'> {
  /** The key `title`, or else the first line of the text. Empty where the file has no words at all. */
  title: string;
  /** All but the front matter and Croft's entries. Its fingerprint is stored, so how it is read must never change. */
  text: string;
  /** What the model is told: the text, under the title if that is in the front matter. */
  prompt: string;
  /** Oldest first. */
  entries: string[];
  /** Its `status` could be read. */
  readable: boolean;
  problems: Problem[];
  locate: (key: string) => Place;
}

export const RESULT_HEADING = /^## Result[ \t]*$/gim;
const FINDING = String.raw` {2}[-*] \x60(${FINDING_CODES.join('|')})\x60(?: \x60(.+?)(?::(\d+))?\x60)?: (.*)`;
const ENTRY = new RegExp(
  String.raw`^[-*] \*\*\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\*\* .*(\n+(?: {2}>.*|${FINDING}))*\n*`,
  'gm',
);

function formatFinding(finding: Finding): string {
  const place = placeOf(finding);
  return `  - ${oneLine(`\`${finding.code}\`${place === undefined ? '' : ` \`${place}\``}: ${finding.message}`)}`;
}

/** One entry: a dated line, its findings, and what it quotes. Nothing in these can pass for a line of the person's. */
export function formatEntry(time: number, line: string, quoted = '', findings: Finding[] = []): string {
  const quote = quoted.replace(/[^\P{Cc}\n\t]|[\u2028\u2029]/gu, '').trim();
  const lines = quote === '' ? [] : quote.split('\n').map((each) => `  > ${each}`.trimEnd());
  const dated = `- **${dayjs(time).format('YYYY-MM-DD HH:mm:ss')}** ${oneLine(line)}`;
  return [dated, ...findings.map(formatFinding), ...lines].join('\n');
}

/** How the entry opens that puts work before a person. The verdict follows. */
export const IN_REVIEW = 'In review:';

/** The findings that belong to the file's `verdict`, for a machine that has only the file. */
export function findingsIn({ verdict, entries }: Pick<TaskFile, 'verdict' | 'entries'>): Finding[] {
  const entry = verdict && entries.findLast((each) => lineOfEntry(each).startsWith(IN_REVIEW));
  return [...(entry ?? '').matchAll(new RegExp(`^${FINDING}`, 'gm'))].map(([, code, file, line, message = '']) => ({
    code: code as FindingCode,
    message,
    file,
    line: line === undefined ? undefined : Number(line),
  }));
}

/** What it says, without its date and what it quotes. */
export const lineOfEntry = (entry: string): string => entry.replace(/^.*?\d\*\* |\n[^]*/g, '');

export const APPROVED = 'Approved.';
export const REVERT_ASKED = 'To be reverted.';

/** How the entry opens that tells of a revert. */
export const REVERTED = 'Reverted';

/** Its status is `reverted`, and its entries do not tell that this has been done. */
export function asksForRevert({ status, entries }: Pick<TaskFile, 'status' | 'entries'>): boolean {
  if (status !== 'reverted') return false;
  const last = entries.map(lineOfEntry).findLast((line) => line.startsWith(REVERTED) || line.startsWith('Started'));
  return last?.startsWith('Started') === true;
}

/** Tells an entry from the others, whatever a formatter has made of its marks and spaces. */
export const digestOfEntry = (entry: string): string => (entry.split('\n')[0] ?? '').replace(/[^\p{L}\p{N}]/gu, '');

function readBody(body: string): Pick<TaskFile, 'text' | 'entries'> {
  const plain = body.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const start = plain.search(RESULT_HEADING);
  const before = start === -1 ? plain : plain.slice(0, start);
  const result = plain.slice(before.length);
  const rest = result.replace(ENTRY, '').replace(/^## Result\s*(?=$|#)/i, '');
  return { text: (before + rest).trim(), entries: result.match(ENTRY)?.map((entry) => entry.trimEnd()) ?? [] };
}

/** A blank line, a comment, or the heading of a template's section. None says what the task is. */
const FILLER_LINE = /^(?:<!--.*-->|#{2,}\s*(?:description|summary|overview|context|background|goal):?)?$/i;

function readTitle(key: string | undefined, text: string): Pick<TaskFile, 'title' | 'prompt'> {
  const firstLine = text.split('\n', 20).find((line) => !FILLER_LINE.test(line.trim())) ?? '';
  const heading = firstLine.replace(/^#+\s*/, '');
  const title = key?.replace(/\s+/g, ' ') ?? heading;
  return { title: oneLine(title, 120), prompt: title === heading ? text : `# ${title}\n\n${text}`.trimEnd() };
}

const warning = (file: string, message: string, hint: string): Problem =>
  problemIn(file, 'warning', 'invalid_task', message, hint);

/** A status that is outside the front matter. The task would pass for a note, and never start, or be stopped. */
function findStrayStatus(file: string, body: string): Problem[] {
  const lines = body.trimStart().split(LINE_END, 40);
  if (OPENING.test(body) && lines.some((line) => /^\s*status\s*:/i.test(line)))
    return [warning(file, 'the front matter has no end', 'Close it with a line of three dashes.')];
  if (!lines.slice(0, 6).some((line) => /^\s*status\s*:\s*["']?queued/i.test(line))) return [];
  const hint = 'Start the file with a line of three dashes, then the keys, then another.';
  return [warning(file, '"status" is not in front matter', hint)];
}

const isKnownKey = (key: string): boolean => findWord(key, Object.keys(frontShape)) !== undefined;

/** The unknown keys that were probably meant as one of Croft's. The rest are the person's own. */
function findNearMisses(read: YamlSource): { meant: string; problem: Problem }[] {
  return Object.entries(read.data ?? {}).flatMap(([typed, value]) => {
    const meant = isKnownKey(typed) ? undefined : findMeantKey(typed, value);
    if (meant === undefined) return [];
    const problem: Problem = {
      code: 'invalid_task',
      severity: 'warning',
      ...read.locate([typed], 'key'),
      message: `"${typed}" is not a known key, but is like "${meant}"`,
      hint: `Did you mean "${meant}"? If the key is your own, give it another name.`,
    };
    return { meant, problem };
  });
}

interface Front {
  keys: z.output<typeof frontSchema>;
  hasStatus: boolean;
  problems: Problem[];
  /** Problems that leave its status unknown, and are shown even if the file looks like a note. */
  slips: Problem[];
  isStatusRead: boolean;
  locate: TaskFile['locate'];
}

function readFront(file: string, opening: string, yaml: string): Front {
  const isLong = yaml.length > MAX_YAML_BYTES;
  // Blank lines stand in for the opening, so that line numbers are the file's.
  const blankLines = '\n'.repeat(opening.match(LINE_END)?.length ?? 0);
  const read = readYaml(file, blankLines + (isLong ? '' : makeParsable(yaml).yaml));
  const known = Object.fromEntries(Object.entries(read.data ?? {}).filter(([key]) => isKnownKey(key)));
  const has = (key: string): boolean => findWord(key, Object.keys(known)) !== undefined;
  let isStatusRead = read.data !== undefined && !isLong;
  const { value: keys, problems } = salvage({ ...read, data: known }, frontSchema, (path) => {
    if (findWord(String(path[0]), ['status'])) isStatusRead = false;
    return { code: 'invalid_task', severity: 'warning', drop: path.slice(0, 1), effect: '' };
  });
  if (isLong)
    problems.push(warning(file, `the front matter is over ${MAX_YAML_BYTES / 1024} KB`, 'Move long text below it.'));
  const slips: Problem[] = [];
  for (const { meant, problem } of findNearMisses(read)) {
    if (meant === 'status' && !has('status')) slips.push(problem);
    // Most keys say how a task starts, so it is too late to warn of them afterwards. `after` counts until it lands.
    const isStacked = meant === 'after' && keys.head !== undefined && !hasEnded(keys.status);
    if (isStacked || (meant !== 'status' && keys.status === 'queued')) problems.push(problem);
  }
  const locate = (key: string): Place => read.locate([key === 'after' && !has(key) ? 'dependencies' : key]);
  return { keys, hasStatus: /^\s*status\s*:/im.test(yaml), problems, slips, isStatusRead, locate };
}

function checkPrompt(file: string, prompt: string, isQueued: boolean): Problem[] {
  if (isQueued && prompt === '') return [warning(file, 'it has no text', 'Write what to do below the front matter.')];
  if (new TextEncoder().encode(prompt).length <= MAX_TASK_TEXT_BYTES) return [];
  return [
    warning(file, `its text is over ${MAX_TASK_TEXT_BYTES / 1000} KB`, 'Move the rest to a file, and name that.'),
  ];
}

/** Nothing here throws on bad input. A task with a problem does not start. */
export function parseTask(file: string, source: string): TaskFile {
  const { opening, yaml, body } = splitTask(source);
  const front = readFront(file, opening, yaml);
  const { title: titleKey, after, dependencies, ...keys } = front.keys;
  const { text, entries } = readBody(body);
  const { title, prompt } = readTitle(titleKey, text);
  const slips = [...front.slips, ...(yaml === '' ? findStrayStatus(file, body) : [])];
  // A note may use the same keys in its own way, and a rule of dashes that is no front matter.
  const isNote = front.isStatusRead ? keys.status === 'todo' : !front.hasStatus;
  const problems = isNote ? [] : [...front.problems, ...checkPrompt(file, prompt, keys.status === 'queued')];
  return {
    ...keys,
    after: [...new Set([...after, ...dependencies])],
    title,
    text,
    prompt,
    entries,
    readable: front.isStatusRead && slips.length === 0,
    problems: [...slips, ...problems].map((each) => ({ ...each, severity: 'warning' })),
    locate: front.locate,
  };
}
