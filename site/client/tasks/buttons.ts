/** What changes a task's status, on its own page. */
import type { TaskStatus } from '../../../schema/task-status.ts';
import { request } from '../api.ts';
import { all, openDialog } from '../dom.ts';
import { onRender, refresh } from '../refresh.ts';
import { onActions, onSubmit } from '../work.ts';
import { currentHead, isSameChange, shown, taskApi } from './subject.ts';

async function setStatus(status: TaskStatus, anyway?: true): Promise<void> {
  await request('PUT', taskApi(), { status, head: shown.head, anyway }).finally(refresh);
}

/** Land is withdrawn while the page has a commit that the person has not asked to see. */
function paintUnseen(): void {
  const isUnseen = !isSameChange(shown.head);
  for (const notice of all('#unseen')) notice.hidden = !isUnseen;
  for (const button of all('[data-lands]')) button.hidden = isUnseen;
}

function showChange(): void {
  shown.head = currentHead();
  paintUnseen();
  const [first] = all('#verdict, #since, #changes');
  first?.scrollIntoView();
  all('#since, #changes')[0]?.focus({ preventScroll: true });
}

export function enableButtons(): void {
  shown.head = currentHead();
  onRender(paintUnseen);
  onActions({
    'show-change': showChange,
    // With no head, the approval would be of whatever the task has by now.
    'land-task': () => (currentHead() === undefined || shown.head !== undefined) && setStatus('approved'),
    'land-anyway': () => openDialog('anyway'),
    'withdraw-task': () => setStatus('review'),
    'queue-task': () => setStatus('queued'),
    'drop-task': () => openDialog('drop'),
    'revert-task': () => openDialog('revert'),
    'keep-task': () => setStatus('done'),
  });
  onSubmit('#anyway form', (_, form) => setStatus('approved', true).then(() => form.closest('dialog')?.close()));
  onSubmit('#revert form', (_, form) => setStatus('reverted').then(() => form.closest('dialog')?.close()));
  onSubmit('#drop form', (_, form) => setStatus('dropped').then(() => form.closest('dialog')?.close()));
}
