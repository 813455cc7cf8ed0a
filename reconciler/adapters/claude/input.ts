import { stripVTControlCharacters } from 'node:util';

const CONTROL_PICTURES = 0x2400;
const MATCH_LENGTH = 200;
const DISTINCTIVE_LENGTH = 20;
const LEAD = /^Message(?: from ([\p{L}\p{N} _.:/@-]{1,160}?))?: /u;

function showControl(character: string): string {
  if (character === '\n' || character === '\t') return character;
  const code = character.charCodeAt(0);
  return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : '\uFFFD';
}

export function showControls(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/\p{Cc}/gu, showControl);
}

/**
 * Makes text safe to submit. Claude Code interprets pasted text too: `!` runs a shell with no permission check, `/` is
 * a command, and `exit` quits, unless a word comes first. An escape character could end the paste and go on as keys.
 */
export function asPlainText(text: string, sender?: string): string {
  const isInert = /^[\p{L}\p{N}]/u.test(text) && !/^(exit|quit)\s*$/i.test(text) && !LEAD.test(text);
  const lead = sender === undefined ? (isInert ? '' : 'Message: ') : `Message from ${sender}: `;

  // The space keeps a final backslash from eating the Enter.
  return `${showControls(lead + text)} `;
}

/** Undoes `asPlainText`. Empty for a prompt to which it added nothing. */
export function readPlainText(prompt: string): { sender?: string; words?: string } {
  const [lead, sender] = LEAD.exec(prompt) ?? [];
  return lead === undefined ? {} : { sender, words: prompt.slice(lead.length) };
}

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');

/** Claude Code changes white space and wraps long pastes in tags, so an exact comparison would miss. */
export function carries(prompt: string, sent: string): boolean {
  const taken = lettersOf(prompt.replace(/<\/?pasted_content\b[^>]*>/g, ''));
  const start = lettersOf(sent);
  // "ok" or "1" is part of almost any prompt.
  return start.length < DISTINCTIVE_LENGTH ? taken === start : taken.includes(start.slice(0, MATCH_LENGTH));
}

// Hints and suggested prompts are drawn dim inside an empty box, sometimes under a drawn cursor.
// oxlint-disable-next-line no-control-regex
const GHOST_TEXT = /(\x1b\[7m.(\x1b\[[\d;]*m)*?)?\x1b\[(0;)?2m.*/u;

/**
 * What is typed in the input box, which is drawn between the last two rules of the screen; shell mode counts as a
 * typed `!`. Undefined where the screen has no such box.
 */
export function readInputBox(screen: string): string | undefined {
  const lines = screen.split('\n');
  const rules = lines.flatMap((line, index) => (stripVTControlCharacters(line).startsWith('────') ? [index] : []));
  const [top, bottom] = rules.slice(-2);
  if (top === undefined || bottom === undefined) return undefined;
  const typed = lines.slice(top + 1, bottom).map((line) => stripVTControlCharacters(line.replace(GHOST_TEXT, '')));
  return typed.join('\n').replace(/^[^!]/u, '').trim();
}

/** Whether the box holds `sent` itself, or the placeholder that stands for a long paste. */
export function boxHolds(box: string, sent: string): boolean {
  return /^\[Pasted text #\d+[^\]]*\]$/.test(box) || lettersOf(box) === lettersOf(sent);
}

/** Whether a draft has been put aside with Ctrl-S, which the line above the box tells. */
export function hasStash(screen: string): boolean {
  return /stashed\s*\n────/.test(stripVTControlCharacters(screen));
}
