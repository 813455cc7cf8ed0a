/** The cards of open requests. Each is fetched once, from the request's own page, and never changes. */
import { requestPath } from '../../schema/addresses.ts';
import { needsPerson, type Session } from '../../schema/session.ts';
import { parsePage, request } from './api.ts';
import { all, on, one, toast } from './dom.ts';
import { keepingPlace } from './place.ts';
import { onMessage } from './socket.ts';
import { onSubmit } from './work.ts';

/** So that a tap meant for one request cannot allow another that has just taken its place. */
const STILL_MS = 600;
let stillTimer: number | undefined;

function holdApprovals(): void {
  const hold = (isHeld: boolean): void => {
    for (const button of all<HTMLButtonElement>('.request button[value^="allow"]')) button.disabled = isHeld;
  };
  hold(true);
  clearTimeout(stillTimer);
  stillTimer = window.setTimeout(() => hold(false), STILL_MS);
}

async function loadCard(slot: HTMLElement, id: string): Promise<void> {
  const card = (
    await fetch(requestPath(id))
      .then(parsePage)
      .catch(() => undefined)
  )?.querySelector('.request');
  if (!card) return;
  keepingPlace(() => slot.replaceChildren(card));
  holdApprovals();
}

export function paintRequests(list: HTMLElement, requests: NonNullable<Session['requests']>): void {
  const gone = new Map(all(':scope > *', list).map((slot) => [slot.dataset.id, slot]));
  for (const { id, gist } of requests) {
    if (gone.delete(id)) continue;
    const slot = list.appendChild(document.createElement('div'));
    slot.dataset.id = id;
    // It stays where the card cannot be had.
    slot.append(
      Object.assign(document.createElement('a'), { className: 'link', href: requestPath(id), textContent: gist }),
    );
    void loadCard(slot, id);
  }
  for (const slot of gone.values()) slot.remove();
  list.hidden = requests.length === 0;
}

function readAnswers(form: HTMLFormElement): Record<string, string | string[]> {
  const answers = all('[data-question]', form).map((set): [string, string | string[]] => {
    const given = all<HTMLInputElement>('input:checked, textarea', set)
      .map(({ value }) => value.trim())
      .filter(Boolean);
    return [JSON.parse(set.dataset.question ?? '') as string, given.length > 1 ? given : (given[0] ?? '')];
  });
  const open = answers.find(([, answer]) => answer === '');
  if (open) throw new Error(`This has no answer yet: ${open[0]}`);
  return Object.fromEntries(answers);
}

async function answer({ decision, message }: Record<string, string>, form: HTMLFormElement): Promise<void> {
  const isDenied = decision === 'deny';
  if (!isDenied && message?.trim())
    throw new Error('Only a denial carries the words in the last box. Clear it to go ahead.');
  const afterwards = document.querySelector<HTMLAnchorElement>('[data-afterwards]')?.href;
  const answers = isDenied ? {} : readAnswers(form);
  await request('POST', `/api/requests/${form.dataset.request}`, { decision, message, answers });
  form.hidden = true;
  holdApprovals();
  toast(isDenied ? 'Denied.' : Object.keys(answers).length > 0 ? 'Answered.' : 'Allowed.');
  if (afterwards) location.assign(afterwards);
}

export function enableRequests(): void {
  let open = '';
  onMessage('session_list', ({ sessions }) => {
    const before = open;
    open = sessions
      .filter(needsPerson)
      .map(({ session_id, requests = [] }) => [session_id, ...requests.map(({ id }) => id)])
      .join();
    if (open !== before) holdApprovals();
  });
  onSubmit('.request', answer);
  // Where one answer is wanted, a choice and words of one's own replace each other.
  on('input', '[data-question]:has([type="radio"])', (set, { target }) => {
    if (target instanceof HTMLTextAreaElement)
      for (const radio of all<HTMLInputElement>('input', set)) radio.checked = false;
    else one<HTMLTextAreaElement>('textarea', set).value = '';
  });
}
