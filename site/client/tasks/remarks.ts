/** Remarks are drafts, kept in this browser as they are typed, until they are sent as one review. */
import type { Remark } from '../../../reconciler/features/tasks/index.ts';
import { placeOf } from '../../../schema/evidence.ts';
import { clip } from '../../../schema/words.ts';
import { request } from '../api.ts';
import { all, fromTemplate, inherited, on, one, openDialog, setText, toast } from '../dom.ts';
import { onRender, refresh } from '../refresh.ts';
import { onActions, onSubmit } from '../work.ts';
import { recall, remember, shown, taskApi } from './subject.ts';

type Place = Omit<Remark, 'text'>;

const isAt = (a: Place, b: Place): boolean =>
  a.file === b.file && a.line === b.line && a.isRemoved === b.isRemoved && a.code === b.code;

const drafts = (): Remark[] => recall('drafts');
const onLines = (): Remark[] => drafts().filter(({ file }) => file !== undefined);

/** Where the open dialog's text belongs. That of the whole review has no file. */
let editing: Place = {};

function placeOfNumber(number: HTMLElement): Place {
  const row = number.closest('.line');
  return {
    file: inherited(number, 'file'),
    line: Number(number.dataset.line),
    isRemoved: row?.tagName === 'DEL' || undefined,
    code: clip(row?.textContent.slice(1).trim() ?? '', 500),
  };
}

function save(place: Place, text: string): void {
  const others = drafts().filter((draft) => !isAt(draft, place));
  remember('drafts', text.trim() === '' ? others : [...others, { ...place, text }]);
  paintDrafts();
}

function paintAtLine(draft: Remark): void {
  for (const number of all(`button.number[data-line="${draft.line}"]`)) {
    if (!isAt(draft, placeOfNumber(number))) continue;
    const note = Object.assign(document.createElement('p'), { className: 'note lines', textContent: draft.text });
    Object.assign(note.dataset, { status: 'idea', draft: '' });
    number.closest('.line')?.after(note);
  }
}

function toListItem(draft: Remark, index: number): HTMLElement {
  const item = fromTemplate('draft');
  item.dataset.index = String(index);
  setText(one('code', item), placeOf(draft) ?? '');
  setText(one('.lines', item), draft.text);
  return item;
}

function paintDrafts(): void {
  for (const note of all('[data-draft]')) note.remove();
  onLines().forEach(paintAtLine);
  for (const tally of all('[data-drafts]')) setText(tally, String(drafts().length || ''));
  one('#review .drafts').replaceChildren(...onLines().map(toListItem));
}

function edit(id: 'remark' | 'review', place: Place): HTMLDialogElement {
  const dialog = openDialog(id);
  const field = one<HTMLTextAreaElement>('textarea', dialog);
  editing = place;
  field.value = drafts().find((draft) => isAt(draft, place))?.text ?? '';
  field.focus();
  return dialog;
}

function remarkOn(number: HTMLElement): void {
  const place = placeOfNumber(number);
  setText(one('.quoted', edit('remark', place)), `${placeOf(place)}\n${place.code}`);
}

function moveFocus(number: HTMLElement, event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  const numbers = all('button.number', number.closest('.diff') ?? document);
  numbers[numbers.indexOf(number) + step]?.focus();
}

async function send(form: HTMLFormElement): Promise<void> {
  const remarks = [...drafts().filter(({ file }) => file === undefined), ...onLines()];
  if (remarks.length === 0) throw new Error('Write something, or remark on a line first.');
  await request('POST', `${taskApi()}/review`, { head: shown.head, remarks });
  remember('drafts', []);
  paintDrafts();
  form.closest('dialog')?.close();
  toast('Sent. The agent goes on in the same chat.');
  await refresh();
}

export function enableRemarks(): void {
  onRender(paintDrafts);
  onActions({
    'ask-changes': () => edit('review', {}),
    'remove-remark': (of) => save(onLines()[Number(of('index'))] ?? {}, ''),
  });
  on('click', 'button.number', remarkOn);
  on('keydown', 'button.number', moveFocus);
  on('input', '#remark textarea, #review textarea', (field) => save(editing, (field as HTMLTextAreaElement).value));
  onSubmit('#remark form', async (_, form) => form.closest('dialog')?.close());
  onSubmit('#review form', (_, form) => send(form));
}
