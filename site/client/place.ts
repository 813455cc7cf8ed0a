/** Keeps the reader's place while the page changes under them. */
import { all, one } from './dom.ts';

const BLOCKS = 'p, li, pre, tr, h1, h2, h3, h4, summary, .line, fieldset';
const NEAR_END = 120;

export function isAtEndOfChat(): boolean {
  return (
    document.querySelector('.messages') !== null &&
    document.documentElement.scrollHeight - scrollY - innerHeight < NEAR_END
  );
}

function blockInView(): Element | undefined {
  const { left, width } = one('main').getBoundingClientRect();
  const points = [0.2, 0.25, 0.3, 0.4, 0.5].map((down) =>
    document.elementFromPoint(left + width / 3, innerHeight * down),
  );
  return points.map((element) => element?.closest(BLOCKS)).find((block) => block?.textContent) ?? undefined;
}

const topOf = (element: Element): number => element.getBoundingClientRect().top;

const requestUnderBar = (): Element | undefined =>
  all('.request').find((card) => !card.hidden && topOf(card) < one('.topbar').getBoundingClientRect().bottom);

/** A browser's own anchoring follows an element, and a morph can move the words from one element to the next. */
export function keepingPlace(change: () => void): void {
  const isInRequest = document.activeElement?.closest('.request');
  if (isAtEndOfChat() && !isInRequest) {
    const hasReadOn = requestUnderBar() !== undefined;
    change();
    scrollTo(0, document.documentElement.scrollHeight);
    // Of a long request, the end with Allow is not what to read first.
    return hasReadOn ? undefined : requestUnderBar()?.scrollIntoView();
  }
  const block = scrollY === 0 ? undefined : blockInView();
  if (!block) return change();
  const text = block.textContent;
  const top = topOf(block);
  change();
  const isSame = (each: Element): boolean => each.textContent === text;
  const candidates = block.isConnected && isSame(block) ? [block] : all(`main ${block.tagName}`).filter(isSame);
  const [shift = 0] = candidates.map((each) => topOf(each) - top).sort((a, b) => Math.abs(a) - Math.abs(b));
  if (Math.abs(shift) >= 1) scrollBy(0, shift);
}
