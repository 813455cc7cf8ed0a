/** Keeps the open page current by fetching it again and replacing only the parts that differ. */
import { parsePage } from './api.ts';
import { all, one } from './dom.ts';
import { onMessage } from './socket.ts';

/** Each part as the server sent it. What scripts and people do to it since must not count as a difference. */
const sources = new WeakMap<Element, string>();
const PAUSE_MS = 250;
let shownTag: string | undefined;
let running = false;
let wanted = false;

/** Calls `paint` now, and again whenever parts of the page have been replaced. */
export function onRender(paint: () => void): void {
  paint();
  document.addEventListener('rendered', paint);
}

/** Must run before any other script changes the page. */
export function followChanges(): void {
  remember(document);
  const { project, follows } = document.body.dataset;
  if (follows === undefined) return;
  onMessage('project_changed', (message) => (project === undefined || message.project === project) && refresh());
  onMessage('open', refresh);
  // Nothing reports a change deep in a checkout, but an agent that changes state has often made one.
  if (follows === 'agents') onMessage('session_list', refresh);
  document.addEventListener('visibilitychange', refresh);
}

export function refresh(): void {
  wanted = true;
  if (running || document.hidden) return;
  [running, wanted] = [true, false];
  const started = performance.now();
  void fetch(location.href)
    .then(async (response) => (response.headers.get('etag') === shownTag ? undefined : parsePage(response)))
    .then(
      (next) => next && adopt(next),
      () => {
        // Croft is down. The banner says so, and reconnecting refreshes.
      },
    )
    .finally(() => {
      const pause = Math.max(PAUSE_MS, 3 * (performance.now() - started));
      setTimeout(() => {
        running = false;
        if (wanted) refresh();
      }, pause);
    });
}

function adopt(next: Document): void {
  const main = next.querySelector('main');
  // Another version of Croft, or its login page.
  if (!main || scriptOf(next) !== scriptOf(document)) return location.reload();
  document.dispatchEvent(new Event('rendering'));
  document.body.dataset.title = next.title;
  remember(next);
  keepingFocus(() => {
    patch(one('main'), main);
    document.dispatchEvent(new Event('rendered'));
  });
}

/** If the focused control is replaced, as Archive is by Unarchive, the one in its place takes over. */
function keepingFocus(change: () => void): void {
  const focused = document.activeElement;
  const controls = (): HTMLElement[] => all('main :is(a[href], button, summary, input, select, textarea)');
  const place = controls().findIndex((control) => control === focused);
  change();
  if (!focused?.isConnected) controls()[place]?.focus({ preventScroll: true });
}

function scriptOf(page: Document): string | null | undefined {
  return page.querySelector('script')?.getAttribute('src');
}

/** An element with `data-live` is kept and its children are compared. Any other is one part, kept or replaced whole. */
function remember(page: Document): void {
  // A generated page ends in its stamp, which is also its ETag.
  shownTag = page.lastChild instanceof Comment ? `"${page.lastChild.data.trim()}"` : undefined;
  for (const part of all('[data-live] > *', page)) {
    sources.set(part, part.dataset.live === undefined ? part.outerHTML : `${part.tagName} ${part.dataset.live}`);
  }
}

function patch(current: Element, next: Element): void {
  const unused = new Map<string | undefined, Element[]>();
  for (const part of current.children) unused.set(sources.get(part), [...(unused.get(sources.get(part)) ?? []), part]);
  const parts = [...next.children].map((part) => {
    const kept = unused.get(sources.get(part))?.shift();
    if (kept?.hasAttribute('data-live')) patch(kept, part);
    return kept ?? part;
  });
  for (const gone of [...unused.values()].flat()) gone.remove();
  let following = current.firstElementChild;
  for (const part of parts) {
    if (part === following) following = part.nextElementSibling;
    else current.insertBefore(part, following);
  }
}
