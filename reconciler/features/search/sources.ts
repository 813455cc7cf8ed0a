/** The four places that a search looks in. Each yields undefined as it goes, so that its caller can pause or stop it. */
import { join } from 'node:path';
import { ROOT_KEY, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { excerpt, matches, type Query } from '../../../schema/query.ts';
import { messagesForward, rewoundIn } from '../../adapters/claude/index.ts';
import { shownText } from '../../adapters/tree/browse.ts';
import { CHANGELOG_FILE, chatsDir, CLAUDE_FILE, nestedCheckout, OVERVIEW_FILE } from '../../adapters/tree/layout.ts';
import { textBlocks, walkFiles } from '../../adapters/tree/walk.ts';
import type { Croft } from '../../croft.ts';
import { type Chat, chatFile, listChats } from '../chats/index.ts';
import { findLines, unwrap } from './lines.ts';

export interface Hit {
  key: string;
  kind: 'project' | 'note' | 'file' | 'chat';
  /** Relative to the project's `contentDir`. */
  file?: string;
  /** Absent where it is the file's name that matches. */
  line?: number;
  chat?: string;
  title?: string;
  /** The cursor of the chat page that ends with the message. Absent where it is the title that matches. */
  before?: number;
  /** The `offset` of the message, or of the call that a subagent's is folded under. */
  offset?: number;
  /** The message is in a turn that was rewound. */
  rewound?: true;
  /** The message is a subagent's. On the page it is folded under its call. */
  subagent?: true;
  /** One short line around the match. */
  text: string;
}

/** The words that tell a reader what kind of message a hit is in. */
export function marksOf(hit: Hit): string[] {
  return (['rewound', 'subagent'] as const).filter((mark) => hit[mark]);
}

export interface Scan {
  croft: Croft;
  query: Query;
  /** Every match holds this. */
  word?: string;
  onUnreadable: (path: string, error: unknown) => void;
}

type Found = Hit | undefined;

const PROSE = /\.(md|markdown|txt|rst)$/i;
const MAX_WRAPPED_LINES = 4;
const NOTES = [OVERVIEW_FILE, CHANGELOG_FILE, CLAUDE_FILE];

export function* searchNames({ query }: Scan, { key, name, summary, domain, group }: Project): Generator<Found> {
  const text = [name, summary, ...domain, group].filter(Boolean).join(' · ');
  if (matches(query, `${text} ${slugOf(key)}`)) yield { key, kind: 'project', text: excerpt(query, text) };
}

function* searchFile({ query, onUnreadable }: Scan, project: Project, file: string): Generator<Found> {
  const place = { key: project.key, kind: NOTES.includes(file) ? 'note' : 'file', file } as const;
  const path = join(project.contentDir, file);
  yield place.kind === 'file' && matches(query, file) ? { ...place, text: excerpt(query, file) } : undefined;
  let first = 1;
  try {
    for (const block of textBlocks(path)) {
      const lines = shownText(file, block).split('\n');
      const reach = PROSE.test(file) ? MAX_WRAPPED_LINES : 1;
      for (const { index, text } of matches(query, unwrap(lines)) ? findLines(query, lines, reach) : [])
        yield { ...place, line: first + index, text: excerpt(query, text) };
      first += lines.length - 1;
      yield;
    }
  } catch (error) {
    onUnreadable(path, error);
  }
}

export function* searchNotes(scan: Scan, project: Project): Generator<Found> {
  // The search of the other files reports a folder that cannot be read.
  const files = [...walkFiles(project.contentDir, { enters: () => false, onUnreadable: () => {} })];
  for (const note of NOTES) if (files.includes(note)) yield* searchFile(scan, project, note);
}

export function* searchFiles(scan: Scan, project: Project): Generator<Found> {
  const { key, contentDir } = project;
  const isRoot = key === ROOT_KEY && contentDir === project.dir;
  const files = walkFiles(contentDir, {
    enters: (path) => (isRoot ? !scan.croft.tree.get(path) : join(contentDir, path) !== nestedCheckout(project)),
    onUnreadable: (path, error) => scan.onUnreadable(join(contentDir, path), error),
  });
  for (const file of files) if (!NOTES.includes(file)) yield* searchFile(scan, project, file);
}

async function* searchChat({ query, word, onUnreadable }: Scan, project: Project, chat: Chat): AsyncGenerator<Found> {
  const place = { key: project.key, kind: 'chat', chat: chat.id, title: chat.title } as const;
  const file = chatFile(project, chat.id);
  let isFound = false;
  try {
    const isRewound = await rewoundIn(file);
    for await (const { messages, start, end, bySubagent } of messagesForward(file, word)) {
      const message = messages.find(({ text }) => matches(query, text));
      isFound ||= message !== undefined;
      const hit: Found = message && { ...place, before: end, offset: start, text: excerpt(query, message.text) };
      if (hit && bySubagent) hit.subagent = true;
      if (hit && (await isRewound(start))) hit.rewound = true;
      yield hit;
    }
  } catch (error) {
    return onUnreadable(file, error);
  }
  yield !isFound && matches(query, chat.title) ? { ...place, text: chat.title } : undefined;
}

/** One that cannot be read may match. Its search says why it cannot. */
async function mayMatch({ query, word }: Scan, file: string): Promise<boolean> {
  try {
    for await (const { messages, titles } of messagesForward(file, word))
      if ([...messages, ...titles].some(({ text }) => matches(query, text))) return true;
    return false;
  } catch {
    return true;
  }
}

/** Newest first. A chat's title and time cost more than a search of it, so they are read only where it matches. */
export async function* searchChats(scan: Scan, project: Project): AsyncGenerator<Found> {
  const { croft } = scan;
  try {
    const matching = new Set<string>();
    for (const { id, file } of croft.chats.list(chatsDir(project))) {
      if (await mayMatch(scan, file)) matching.add(id);
      yield;
    }
    for (const chat of await listChats(croft, project.key, matching)) yield* searchChat(scan, project, chat);
  } catch (error) {
    scan.onUnreadable(chatsDir(project), error);
  }
}
