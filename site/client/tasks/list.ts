/** A list of tasks: landing all that are ready, and writing a new one. */
import type { Choice } from '../../../reconciler/doors/pages/board.ts';
import type { Task } from '../../../reconciler/features/tasks/index.ts';
import { apiPath } from '../../../schema/addresses.ts';
import { plural } from '../../../schema/words.ts';
import { request } from '../api.ts';
import { all, describe, one, openDialog, toast } from '../dom.ts';
import { refresh } from '../refresh.ts';
import { onActions, onSubmit } from '../work.ts';

/** The commits that the open dialog lists. A live update changes the page below it, but not these. */
let chosen: Pick<Task, 'project' | 'name' | 'head'>[] = [];

function chooseReady(): void {
  const rows = all('[data-ready]');
  chosen = rows.map(({ dataset }) => JSON.parse(dataset.ready ?? '') as Task);
  const items = rows.map((row) => {
    const item = document.createElement('li');
    item.append(one('.title', row).textContent, one('.facts', row).cloneNode(true));
    return item;
  });
  one('.chosen', openDialog('land-ready')).replaceChildren(...items);
}

async function landChosen(form: HTMLFormElement): Promise<void> {
  const refusals: string[] = [];
  for (const { project, name, head } of chosen)
    await request('PUT', `${apiPath(project)}/tasks/${name}`, { status: 'approved', head }).catch((error: unknown) =>
      refusals.push(describe(error)),
    );
  const approved = `${plural(chosen.length - refusals.length, 'task')} approved.`;
  void refresh();
  if (refusals.length > 0) throw new Error([approved, ...refusals].join('\n'));
  form.closest('dialog')?.close();
  toast(approved);
}

/** What was typed stays if the dialog is closed. */
async function openNewTask(): Promise<void> {
  const dialog = one<HTMLDialogElement>('dialog#new-task');
  dialog.showModal();
  const select = dialog.querySelector('select');
  if (!select || select.length > 0) return;
  const choices = (await request<Choice[]>('GET', '/projects.json')).filter(({ status }) => status !== 'archived');
  select.append(new Option('', ''), ...choices.map(({ handle, name }) => new Option(name, handle)));
}

async function addTask(fields: Record<string, string>, form: HTMLFormElement): Promise<void> {
  const { project = document.body.dataset.project ?? '', ...given } = fields;
  const { task } = await request<{ task: Task }>('POST', `${apiPath(project)}/tasks`, given);
  form.reset();
  form.closest('dialog')?.close();
  toast(`${task.address} is ${task.status}.`);
  await refresh();
}

export function enableList(): void {
  onActions({ 'land-ready': chooseReady, 'new-task': openNewTask });
  onSubmit('#land-ready form', (_, form) => landChosen(form));
  onSubmit('#new-task form', addTask);
}
