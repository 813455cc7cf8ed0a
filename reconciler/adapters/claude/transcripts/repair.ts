import { randomUUID } from 'node:crypto';
import { createReadStream, renameSync } from 'node:fs';
import { appendFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { lineBreakFor, readRange, STAGED_PREFIX } from '../../engine/chat-files.ts';
import type { Link } from '../../engine/chats.ts';
import { readLinks, withParent } from './links.ts';

/**
 * Claude Code resumes a chat by walking back from its last record, so one missing record hides all before it. Records
 * go missing on a full disk, and while `.chats/` is wiped or moved under a running agent.
 */

interface Gap {
  link: Link;
  /** The last record before it that is there. */
  parent: string;
}

/** A first record whose parent is missing is left as it is, so that its beginning can still be joined to it. */
function findGaps(links: Link[]): Gap[] {
  const nodes = links.filter(({ isNode, isSidechain }) => isNode && !isSidechain);
  const known = new Set(links.map(({ id }) => id));
  return nodes.flatMap((link, index) => {
    const parent = nodes[index - 1]?.id;
    return parent !== undefined && typeof link.parent === 'string' && !known.has(link.parent) ? [{ link, parent }] : [];
  });
}

async function* relinked(file: string, gaps: Gap[]): AsyncGenerator<string | Buffer> {
  let position = 0;
  for (const { link, parent } of gaps) {
    if (link.start > position) yield* createReadStream(file, { start: position, end: link.start - 1 });
    yield withParent(await readRange(file, link.start, link.end), parent);
    position = link.end;
  }
  yield* createReadStream(file, { start: position });
}

/** Before a resume. Links each record whose parent is missing to the last one that is there, and says how many it linked. */
export async function repairChat(file: string): Promise<number> {
  const lineBreak = lineBreakFor(file);
  if (lineBreak !== '') await appendFile(file, lineBreak);
  const gaps = findGaps(await readLinks(file));
  if (gaps.length === 0) return 0;
  const staged = join(dirname(file), `${STAGED_PREFIX}${randomUUID()}`);
  await writeFile(staged, relinked(file, gaps), { mode: 0o600, flush: true });
  renameSync(staged, file);
  return gaps.length;
}
