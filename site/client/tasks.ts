/** A task's buttons, and remarks on its diff. */
import { apiPath } from '../../schema/addresses.ts';
import type { TaskStatus } from '../../schema/task-status.ts';
import { clip } from '../../schema/words.ts';
import { request } from './api.ts';
import { all, inherited, on, one, openDialog, setText, toast } from './dom.ts';
import { onRender, refresh } from './refresh.ts';
import { onActions, onSubmit, type Subject } from './work.ts';

const currentHead = (): string | undefined => document.querySelector<HTMLElement>('.heading[data-task]')?.dataset.head;

/** The commit that the person has been shown. A live update changes the page, but not this. */
let shownHead: string | undefined;

function setStatus(of: Subject, status: TaskStatus): Promise<unknown> {
  return request('PUT', `${apiPath(of('project'))}/tasks/${of('task')}`, { status, head: shownHead }).finally(refresh);
}

/** Land is withdrawn while the page has a commit that the person has not asked to see. */
function paintUnseen(): void {
  const isUnseen = currentHead() !== shownHead;
  for (const notice of all('#unseen')) notice.hidden = !isUnseen;
  for (const button of all('[data-do="land-task"]')) button.hidden = isUnseen;
}

function showChange(): void {
  shownHead = currentHead();
  paintUnseen();
  for (const changes of all('#changes')) changes.focus();
}

/** `place` goes before what the person types. */
function openRemark(from: HTMLElement, place: string): void {
  const dialog = openDialog('remark');
  dialog.dataset.to = inherited(from, 'session');
  setText(one('.quoted', dialog), place);
}

function placeOf(number: HTMLElement): string {
  const line = number.closest('.line');
  const side = line?.tagName === 'DEL' ? ' (as it was before your change)' : '';
  return `On ${inherited(number, 'file')}, line ${number.dataset.line}${side}:\n> ${clip(line?.textContent.slice(1).trim() ?? '', 500)}`;
}

export function enableTasks(): void {
  shownHead = currentHead();
  onRender(paintUnseen);
  onActions({
    'show-change': showChange,
    'land-task': (of) => setStatus(of, 'approved'),
    'queue-task': (of) => setStatus(of, 'queued'),
    'drop-task': (of) => setStatus(of, 'dropped'),
  });
  on('click', '[data-do="ask-changes"]', (button) => openRemark(button, ''));
  on('click', '[data-session] .number', (number) => openRemark(number, placeOf(number)));
  onSubmit('#remark form', async ({ message }, form) => {
    const text = `${one('.quoted', form).textContent}\n\n${message}`.trim();
    await request('POST', '/api/messages/send', { to: inherited(form, 'to'), message: text });
    form.closest('dialog')?.close();
    toast('Queued. It goes in when the agent is idle.');
  });
}
