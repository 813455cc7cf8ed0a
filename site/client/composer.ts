/** The message box. A draft is kept for as long as the tab, so that no reload or broken file can lose it. */
import { request } from './api.ts';
import { on, one, setText, toast } from './dom.ts';
import { onRender } from './refresh.ts';
import { onMessage } from './socket.ts';
import { onActions, onSubmit } from './work.ts';

const draftKey = `croft-draft ${location.pathname}`;

/** Outlives the box, which goes while project.yaml is broken. */
let picked: File[] = [];

const box = (): HTMLTextAreaElement => one('#draft');
const recipient = (): HTMLInputElement => one('#composer [name="to"]');
const picker = (): HTMLInputElement | null => document.querySelector('#files');

function keepDraft(): void {
  sessionStorage.setItem(draftKey, JSON.stringify([recipient().value, box().value]));
}

function restoreDraft(): void {
  if (!document.querySelector('#composer')) return;
  if (picker()?.files?.length === 0 && picked.length > 0) setFiles(picked);
  if (box().value !== '') return;
  const [to = '', text = ''] = JSON.parse(sessionStorage.getItem(draftKey) ?? '[]') as string[];
  box().value = text;
  if (document.getElementById(`to-${to}`)) recipient().value = to;
}

function showFiles(): void {
  picked = [...(picker()?.files ?? [])];
  const names = picked.map(({ name }) => name);
  setText(one('#attached span'), `Attached: ${names.join(', ')}`);
  one('#attached').hidden = names.length === 0;
}

function setFiles(files: File[]): void {
  const field = picker();
  const list = new DataTransfer();
  for (const file of files) list.items.add(file);
  if (field) field.files = list.files;
  showFiles();
}

async function send({ to = '' }: Record<string, string>, form: HTMLFormElement): Promise<void> {
  const text = box().value;
  const files = picked;
  if (text.trim() === '' && files.length === 0) return box().focus();
  await request('POST', `/api/sessions/${to}/messages`, new FormData(form));
  // What was typed or picked meanwhile stays.
  if (box().value.startsWith(text)) box().value = box().value.slice(text.length).trimStart();
  setFiles(picked.filter((file) => !files.includes(file)));
  keepDraft();
  if (document.querySelector('#desk')) scrollTo(0, document.documentElement.scrollHeight);
  else toast('Queued. It goes in when the agent is idle.');
}

export function enableComposer(): void {
  let asking: string[] = [];
  const warn = (): void => {
    if (!document.querySelector('#composer')) return;
    const isHeldUp = box().value !== '' && asking.includes(recipient().value);
    setText(one('#held-up'), isHeldUp ? 'This is no answer: it waits until the request above has one.' : '');
  };

  onRender(restoreDraft);
  onSubmit('#composer', send);
  onMessage('session_list', ({ sessions }) => {
    asking = sessions.flatMap(({ session_id, requests }) => (requests ? [session_id] : []));
    warn();
  });
  onActions({
    detach: () => setFiles([]),
    message: (of) => {
      recipient().value = of('session');
      keepDraft();
      box().focus();
    },
  });
  on('input', '#composer', () => [keepDraft, showFiles, warn].forEach((each) => each()));
  on('paste', '#draft', (_, { clipboardData }) => {
    if (clipboardData?.files.length) setFiles([...picked, ...clipboardData.files]);
  });
  on('keydown', '#draft', (_, event) => {
    // A phone's keyboard has no other way to a new line.
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || matchMedia('(pointer: coarse)').matches) return;
    event.preventDefault();
    one<HTMLFormElement>('#composer').requestSubmit();
  });
}
