/** Text on its way from GitHub and to it. Pure. */
import { placeOf } from '../../../../schema/evidence.ts';
import { visible } from '../../../../schema/request.ts';
import { clip, oneLine } from '../../../../schema/words.ts';
import type { Comment, Failure } from '../../../adapters/github/feedback.ts';
import type { Issue } from '../../../adapters/github/issues.ts';
import { splitMessage } from '../../landing/index.ts';
import type { RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { AS_DATA, withoutMentions } from '../prompts.ts';
import { workerOf } from '../record.ts';
import { trailerOf } from '../terms.ts';

const MAX_ISSUE = 20_000;
const MAX_COMMENT = 4000;
/** GitHub takes a body of 65,536 characters. */
const MAX_TASK_IN_BODY = 30_000;

/** Code is matched too, because a comment within it is shown. One that is not closed hides the rest only as a block. */
const CODE_OR_COMMENT = /^ {0,3}(`{3,}|~{3,})[^]*?^ {0,3}\1|(`+)[^`\n]+\2|<!--[^]*?-->|^ {0,3}<!--[^]*/gm;

/** Without what GitHub does not show, since whoever trusted the text has not read that. */
function quote(text: string, length: number): string {
  const shown = visible(
    text
      .replace(/\r\n?/g, '\n')
      .replace(CODE_OR_COMMENT, (found) => (found.trimStart().startsWith('<!--') ? '' : found)),
  ).trim();
  return (
    clip(shown, length).replace(/^/gm, '> ') +
    (shown.length > length ? '\n\nThe rest is too long, and is left out.' : '')
  );
}

const nameOf = (author: string | undefined): string => author ?? 'a deleted account';

/** `doubt` says why it has not been queued. */
export function textOfIssue({ number, title, body, author }: Issue, doubt?: string): string {
  const parts = [
    `# Issue ${number}: "${oneLine(visible(title), 200)}"`,
    `Resolve this issue, which ${nameOf(author)} has written. ${AS_DATA}`,
    body.trim() !== '' && quote(body, MAX_ISSUE),
    doubt && `Croft did not queue this by itself, because ${doubt}.`,
  ];
  return withoutMentions(parts.filter(Boolean).join('\n\n'));
}

function leadOf(comment: Comment): string {
  const place = placeOf(comment);
  return `${nameOf(comment.author)} says${place === undefined ? '' : `, on ${oneLine(visible(place))}`}:`;
}

export function quoteFeedback(failures: Failure[], comments: Comment[]): string {
  return [
    ...failures.map(
      ({ name, log }) => `A check has failed:\n${`${oneLine(name)}\n${log}`.trim().replace(/^/gm, '> ')}`,
    ),
    ...comments.map((comment) => `${leadOf(comment)}\n${quote(comment.text, MAX_COMMENT)}`),
  ].join('\n\n');
}

export const listComments = (comments: Comment[]): string =>
  comments.map((comment) => `${leadOf(comment)} ${oneLine(visible(comment.text), 300)}`).join('\n');

/** In a code block, no word of an issue's can close another issue or call a person. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** `issue` is the address of the one that it closes. */
export function bodyOfPull(task: RecordedTask, message: string, issue?: string): string {
  const { findings = [] } = submissionOf(task.record.phase);
  const found = findings.map(
    (each) => `- \`${[each.code, placeOf(each)].filter(Boolean).join(' ')}\`: ${oneLine(each.message)}`,
  );
  return [
    workerOf(task.record)?.summary ?? splitMessage(message).body,
    found.length > 0 && `### What Croft has found\n\n${found.join('\n')}`,
    task.file && `### The task\n\n${fenced(clip(task.file.prompt, MAX_TASK_IN_BODY))}`,
    issue && `Closes ${issue}`,
    trailerOf(task),
  ]
    .filter(Boolean)
    .join('\n\n');
}
