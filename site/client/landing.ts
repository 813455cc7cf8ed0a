/** Takes a link to the very words: `#L120` is a line of a file, `#m<offset>` a message, and `?find=` what was searched for. */
import { parseQuery, type Query } from '../../schema/query.ts';
import { all } from './dom.ts';
import { onRender } from './refresh.ts';

/** A stretch of an element's text. */
interface Span {
  element: Element;
  start: number;
  end: number;
}

const MAX_FIND = 490;

const whole = (element: Element): Span => ({ element, start: 0, end: element.textContent.length });

/** The line itself, and then its block, whose lines may be fewer than the source's. */
function spansOfLine(line: number): Span[] {
  const element = all('[data-from]').findLast((block) => Number(block.dataset.from) <= line);
  if (!element) return [];
  const lines = element.textContent.split('\n');
  const index = element.tagName === 'TR' ? -1 : line - Number(element.dataset.from);
  const start = lines.slice(0, index).reduce((sum, text) => sum + text.length + 1, 0);
  return [...(lines[index] ? [{ element, start, end: start + lines[index].length }] : []), whole(element)];
}

function findPlaces(): Span[] {
  const line = /^#L(\d+)/.exec(location.hash)?.[1];
  if (line !== undefined) return spansOfLine(Number(line));
  const id = /^#(m\d+)$/.exec(location.hash)?.[1];
  if (id !== undefined) return all(`#${id}, [id^="${id}-"]`).map(whole);
  return location.hash === '' ? all('.messages, main article, .source .scroll').map(whole) : [];
}

function findWords(query: Query, { element, start, end }: Span): Span[] {
  const text = element.textContent.slice(start, end);
  return query.flatMap((pattern) => {
    const found = pattern.exec(text);
    return found ? [{ element, start: start + found.index, end: start + found.index + found[0].length }] : [];
  });
}

function toRange({ element, start, end }: Span): Range {
  const range = new Range();
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let at = 0, node = texts.nextNode(); node && at < end; node = texts.nextNode()) {
    const length = node.nodeValue?.length ?? 0;
    if (at <= start && start < at + length) range.setStart(node, start - at);
    if (end <= at + length) range.setEnd(node, end - at);
    at += length;
  }
  return range;
}

/** A highlight changes no element, so it cannot get in a live update's way. */
function mark(): Range | undefined {
  const asked = new URLSearchParams(location.search).get('find')?.slice(0, MAX_FIND) ?? '';
  const places = findPlaces();
  // The words as a phrase come first, and then the longest, since a short one is all over the page.
  const queries = [
    parseQuery(`"${asked.replace(/["“”„«»]/g, '')}"`),
    parseQuery(asked).sort((a, b) => b.source.length - a.source.length),
  ];
  const tries = places.flatMap((place) => queries.map((query) => findWords(query, place)));
  const words = tries.find((found) => found.length > 0);
  const ranges = (words ?? (location.hash.startsWith('#L') ? places.slice(0, 1) : [])).map(toRange);
  if ('highlights' in CSS) CSS.highlights.set('found', new Highlight(...ranges));
  return ranges[0];
}

function land(): void {
  const range = mark();
  if (!range) return;
  const around: HTMLElement[] = [];
  for (
    let element = range.startContainer.parentElement;
    element && element.tagName !== 'MAIN';
    element = element.parentElement
  )
    around.push(element);
  for (const fold of around) if (fold instanceof HTMLDetailsElement) fold.open = true;
  for (const box of around) {
    const words = range.getBoundingClientRect();
    const frame = box.getBoundingClientRect();
    box.scrollBy(
      words.left > frame.right - 80 ? words.left - frame.left - frame.width / 3 : 0,
      words.top - frame.top - frame.height / 3,
    );
  }
  scrollBy(0, range.getBoundingClientRect().top - innerHeight / 3);
}

export function landOnWords(): void {
  onRender(mark);
  // The browser's own jump to the fragment comes first.
  addEventListener('load', () => requestAnimationFrame(land));
  addEventListener('hashchange', land);
}
