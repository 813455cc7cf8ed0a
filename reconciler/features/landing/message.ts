/** The message of a commit that lands. Pure. */
import { oneLine } from '../../../schema/words.ts';

const WIDTH = 72;
const WRAP = new RegExp(`(.{1,${WIDTH - 2}}|\\S+)(?: +|$)`, 'g');
const TRAILERS = /\n\n(?:[\w-]+: .+(?:\n|$))+$/;

/** Lines of code, of tables and of quotations stay as they are. */
function wrap(text: string): string {
  let isFenced = false;
  const wrapLine = (line: string): string => {
    if (line.startsWith('```')) isFenced = !isFenced;
    if (isFenced || line.length <= WIDTH || /^( {4}|[\t|>])/.test(line)) return line;
    const indent = /^\s*([-*]|\d+\.) /.test(line) ? '  ' : '';
    return [...line.matchAll(WRAP)].map(([, part]) => part).join(`\n${indent}`);
  };
  return text.split('\n').map(wrapLine).join('\n');
}

/** A title that is too long for a subject is cut at a word, and opens the body in full. */
export function composeMessage(title: string, summary: string): string {
  const whole = oneLine(title).replace(/(?<!\.)\.$/, '');
  const isLong = whole.length > WIDTH;
  const subject = isLong ? `${whole.slice(0, WIDTH).replace(/[\s,;:]+\S*$|.$/, '')}…` : whole;
  return [subject, isLong ? wrap(title) : '', wrap(summary.trim())].filter(Boolean).join('\n\n');
}

function withoutTrailer(message: string): string {
  return message
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .replace(/\nCroft-(Task|Agent|Revert|Stack):.*/gi, '')
    .trim();
}

/** Ends the message with `trailer`, in place of any trailer of Croft's that it has. */
export function withTrailer(message: string, trailer: string): string {
  const text = withoutTrailer(message);
  return `${text}${TRAILERS.test(text) ? '\n' : '\n\n'}${trailer}`;
}

export function splitMessage(message: string): { subject: string; body: string } {
  const [subject = '', ...rest] = message.trim().split('\n');
  return { subject, body: rest.join('\n').trim() };
}
