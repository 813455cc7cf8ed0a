import { stripVTControlCharacters } from 'node:util';
import { poll } from '../state/process.ts';
import { boxHolds, hasStash, readInputBox } from './input.ts';

/** A running Claude Code, as far as typing into it goes. */
export interface Terminal {
  screen(): Promise<string>;
  press(key: 'Enter' | 'C-s' | 'Escape'): Promise<void>;
  paste(text: string): Promise<void>;
  /** A person has it open, and may type at any moment. */
  isAttached: boolean;
  /** At its prompt, with no dialog open. Asked again before every key: Enter on a dialog would approve it. */
  isIdle(): boolean;
  /** Whether a prompt has been taken since `submit` began. */
  hasAccepted(): boolean;
}

/** `busy`: nothing was typed. `blocked`: the box is hidden or in use, and nothing was sent. */
export type Outcome = 'accepted' | 'busy' | 'blocked' | 'unconfirmed';

const DRAW_MS = 3000;
const ENTER_ATTEMPTS = 4;
const ENTER_MS = 700;

/**
 * Types a prompt without disturbing a person's draft. `resumed` says that an earlier try may have left it in the box.
 *
 * Ctrl-S puts a draft aside until after the submit, but on an empty box it brings an earlier one back, and a draft that
 * starts with `!` would make the prompt a shell command. So it is pressed only when the box holds something, and never
 * over a draft that is aside already or under a person's hands.
 */
export async function submit(terminal: Terminal, text: string, resumed: boolean): Promise<Outcome> {
  const readBox = async (): Promise<string | undefined> => readInputBox(await terminal.screen());
  const box = await poll(readBox, terminal.isAttached ? 0 : DRAW_MS);
  // The status stays idle while an editor or the transcript view is open in its place.
  if (box === undefined) return 'blocked';
  if (!(resumed && box && boxHolds(box, text))) {
    if (box !== '') {
      if (terminal.isAttached || hasStash(await terminal.screen())) return 'blocked';
      if (!terminal.isIdle()) return 'busy';
      await terminal.press('C-s');
      if (!(await poll(async () => !(await readBox()), DRAW_MS))) return 'blocked';
    }
    if (!terminal.isIdle()) return 'busy';
    await terminal.paste(text);
    // A key that a person pressed meanwhile would be sent along.
    if (!(await poll(async () => boxHolds((await readBox()) ?? '', text), DRAW_MS))) return 'unconfirmed';
  }

  // A timer or a background command has begun a turn of its own. The text waits in the box for the next try.
  if (terminal.hasAccepted() || !terminal.isIdle()) return 'unconfirmed';

  // Just after start-up Claude Code takes a paste but may drop the Enter.
  for (let attempt = 0; attempt < ENTER_ATTEMPTS; attempt++) {
    // After a submit the box holds the person's draft again, which is not ours to send.
    if (attempt > 0 && !boxHolds((await readBox()) ?? '', text)) break;
    if (terminal.hasAccepted() || !terminal.isIdle()) break;
    await terminal.press('Enter');
    if (await poll(() => terminal.hasAccepted(), ENTER_MS)) break;
  }
  return (await poll(() => terminal.hasAccepted(), DRAW_MS)) ? 'accepted' : 'unconfirmed';
}

/** A long usage limit opens a menu, but only once no key has been pressed for 1.5 s, which may be much later. */
export const showsLimitMenu = (screen: string): boolean => screen.includes('What do you want to do?');

export async function closeLimitMenu(terminal: Terminal): Promise<void> {
  if (!showsLimitMenu(await terminal.screen())) return;
  await terminal.press('Escape');
  await poll(() => terminal.isIdle(), DRAW_MS);
}

/**
 * Cancels the turn that Claude Code would begin after a short usage limit. Esc does that only in an empty box, so a
 * draft is put aside meanwhile. One under a person's hands is left to them.
 */
export async function callOffWait(terminal: Terminal): Promise<void> {
  const isArmed = async (): Promise<boolean> =>
    /Continuing automatically.*esc to cancel/.test(stripVTControlCharacters(await terminal.screen()));
  const screen = await terminal.screen();
  const hasDraft = Boolean(readInputBox(screen));
  if (!terminal.isIdle() || !(await poll(isArmed, ENTER_MS))) return;
  if (hasDraft && (terminal.isAttached || hasStash(screen))) return;
  if (hasDraft) {
    await terminal.press('C-s');
    await poll(async () => !readInputBox(await terminal.screen()), DRAW_MS);
  }
  await terminal.press('Escape');
  await poll(async () => terminal.isIdle() && !(await isArmed()), DRAW_MS);
  if (hasDraft) {
    await terminal.press('C-s');
    await poll(async () => readInputBox(await terminal.screen()), DRAW_MS);
  }
}
