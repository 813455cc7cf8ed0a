/** The buttons of projects, agents, chats, messages and triggers. */
import type { BackupResult, BackupStatus } from '../../reconciler/features/backup/index.ts';
import { agentPath, apiPath } from '../../schema/addresses.ts';
import { roleOf } from '../../schema/names.ts';
import type { Session } from '../../schema/session.ts';
import { isInTurn } from '../lib/sessions.ts';
import { request } from './api.ts';
import { inherited, one, openDialog, toast } from './dom.ts';
import { refresh } from './refresh.ts';
import { onActions, onSubmit, type Subject } from './work.ts';

const ACTIONS: Record<string, (subject: Subject) => Promise<unknown> | void> = {
  wake: (of) => wake(of),
  'new-chat': (of) => wake(of, { new: true }).then(() => location.assign(agentPath(of('project'), of('agent')))),
  'resume-chat': async (of) => {
    if (isInTurn(await wake(of, { chat: of('chat') }))) toast('It changes to this chat when its turn has ended.');
    await refresh();
  },
  stop: (of) => request('POST', `/api/sessions/${of('session')}/stop`),
  suspend: (of) => request('DELETE', `/api/sessions/${of('session')}`),
  trust: (of) => request('POST', `${apiPath(of('project'))}/trust?machine=${encodeURIComponent(of('machine'))}`),
  attach: (of) => copy(`croft attach ${of('project')}/${roleOf(of('agent'))}`),

  archive: (of) => request('PUT', apiPath(of('project')), { status: 'archived' }).then(refresh),
  unarchive: (of) => request('POST', `${apiPath(of('project'))}/unarchive`).then(refresh),
  rename: (of) => {
    const name = one<HTMLInputElement>('[name="name"]', ask('rename', of));
    name.value = of('name');
    name.select();
  },
  delete: (of) => {
    one<HTMLInputElement>('[name="confirm"]', ask('delete', of)).pattern = of('project');
  },
  undelete: (of) => request('POST', `/api/trash/${of('project')}/undelete`, { id: of('entry') }).then(refresh),
  'back-up': async () => {
    toast('Backing up…');
    // The page shows what failed, and goes on showing it.
    const { pushedTo, unprotected } = await request<BackupResult & BackupStatus>('POST', '/api/backup').finally(
      refresh,
    );
    if (unprotected.some(({ kind }) => kind === 'failed')) toast('Part of the backup failed.');
    else toast(pushedTo ? `Pushed to ${pushedTo}.` : 'Committed. There is no remote to push to.');
  },
  'cancel-message': (of) => request('DELETE', `/api/messages/${of('message')}`).finally(refresh),
  'resend-message': (of) => request('POST', `/api/messages/${of('message')}/resend`).finally(refresh),
  'archive-chat': (of) => archiveChat(of, true),
  'unarchive-chat': (of) => archiveChat(of, false),
  'run-trigger': async (of) => {
    await request('POST', `${apiPath(of('project'))}/triggers/${of('trigger')}/run`);
    toast(`Asked ${of('trigger')} to run.`);
    await refresh();
  },
};

function wake(of: Subject, more = {}): Promise<Session> {
  return request('POST', '/api/sessions', { voice: of('agent'), project: of('project'), ...more });
}

function archiveChat(of: Subject, archived: boolean): Promise<void> {
  return request('POST', `${apiPath(of('project'))}/chats/${of('chat')}/archive`, { archived }).then(refresh);
}

function ask(id: string, of: Subject): HTMLElement {
  const dialog = openDialog(id);
  dialog.dataset.project = one('.subject', dialog).textContent = of('project');
  return dialog;
}

async function copy(command: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(command);
    toast(`Copied: ${command}`);
  } catch {
    // Browsers offer no clipboard over plain HTTP from another machine.
    prompt('Run this in a terminal:', command);
  }
}

export function enableActions(): void {
  onActions(ACTIONS);
  onSubmit('#rename form', async ({ name }, form) => {
    await request('PUT', apiPath(inherited(form, 'project')), { name });
    form.closest('dialog')?.close();
    void refresh();
  });
  onSubmit('#delete form', async (fields, form) => {
    await request('DELETE', `${apiPath(inherited(form, 'project'))}?${new URLSearchParams(fields).toString()}`);
    form.closest('dialog')?.close();
    await refresh();
    const trash = document.querySelector<HTMLDetailsElement>('#trash');
    trash?.toggleAttribute('open', true);
    trash?.querySelector('button')?.focus();
  });
}
