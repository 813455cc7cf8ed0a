/** What an export's search page looks through. It is a script, since a page opened from a disk cannot fetch. */
import { appendFileSync } from 'node:fs';
import type { ChatMessage } from '../../../adapters/engine/chats.ts';
import { CHANGELOG_FILE, OVERVIEW_FILE } from '../../../adapters/tree/layout.ts';
import { type AnyPage, isView } from '../context.ts';

export interface Indexed {
  /** Relative to the search page. */
  href: string;
  project: string;
  title: string;
  text: string;
}

export const INDEX_ASSET = 'search-index.js';
const MAX_TEXT = 100_000;
/** A browser loads all of it. Past this, pages are found by their titles alone. */
const MAX_TOTAL = 30_000_000;

function contentOf(page: AnyPage): Pick<Indexed, 'title' | 'text'> | undefined {
  if (isView(page, 'overview')) {
    const { slug, summary, domain } = page.project;
    return {
      title: 'Overview',
      text: [page.project.name, slug, summary, ...domain, page.data.overview.text].join('\n'),
    };
  }
  if (isView(page, 'changelog')) return { title: 'Changelog', text: page.data.text };
  if (isView(page, 'chat') && page.data.said)
    return { title: page.data.said.chat.title, text: page.data.said.messages.flatMap(textsOf).join('\n') };
  if (!isView(page, 'files') || page.data.kind === 'dir') return undefined;
  const { path, content } = page.data;
  return path === OVERVIEW_FILE || path === CHANGELOG_FILE ? undefined : { title: path, text: content ?? '' };
}

/** A hit here is a whole page and cannot be marked, so what was rewound is left out. */
function textsOf({ text, tool, rewound }: ChatMessage): string[] {
  return rewound ? [] : [text, ...(tool?.work?.messages.flatMap(textsOf) ?? [])];
}

/** Returns the function that adds a page. Each goes straight to the file, so memory stays flat. */
export function startIndex(file: string): (page: AnyPage, href: string) => void {
  let total = 0;
  appendFileSync(file, 'var croftIndex = [];\n');
  return (page, href) => {
    const content = contentOf(page);
    if (!content || !page.project) return;
    const text = total < MAX_TOTAL ? content.text.slice(0, MAX_TEXT) : '';
    total += text.length;
    const entry: Indexed = { href, project: page.project.name, title: content.title, text };
    // With "<" escaped, the file is harmless even to a browser that takes it for HTML.
    appendFileSync(file, `croftIndex.push(${JSON.stringify(entry).replaceAll('<', '\\u003c')});\n`);
  };
}
