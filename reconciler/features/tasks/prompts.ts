/** What Croft says to a task's agent, and how it reads the reply. */
import { randomBytes } from 'node:crypto';
import { clip } from '../../../schema/words.ts';
import type { Prompt } from './phase.ts';
import type { Run } from './record.ts';

const MAX_WORDS = 4000;
const PROPOSAL = /(?:```\w*\n)?<commit>([^]*?)<\/commit>(?:\n```)?/g;

export const INSTRUCTIONS = [
  'You are working on one task, unattended. Nobody is waiting to answer, so decide for yourself and say what you assumed.',
  "When your turn ends, Croft takes whatever you have left in a worktree as one change. It runs the repository's hooks and the project's check on that, and tells you if they fail.",
  'Stay on your branch. Do not push, and do not edit task files.',
  'End each turn with a short summary of the whole task, for the person who reviews your work.',
  "If you work in a repository, follow that with a commit message for the whole change, in the style of the repository's log, between <commit> and </commit>.",
].join(' ');

const promptOf = (text: string): Prompt => ({ tag: randomBytes(6).toString('hex'), text });

/** Claude Code attaches any file that a prompt names as @path, and the agent's code decides what a check prints. */
const withoutMentions = (text: string): string => text.replace(/(?<![!-~])@(?=\S)/g, '\\@');

/** For a prompt that quotes output, a message or the names of files. */
const reportOf = (text: string): Prompt => promptOf(withoutMentions(text));

const quote = (output: string): string =>
  output === '' ? 'It printed nothing.' : `The end of its output:\n\n<output>\n${output}\n</output>`;

const MOVED =
  'You have been moved to another machine, and your working directory may have another path now. Check how far you got, then go on with the task.';

export const PROMPTS = {
  task: promptOf,
  queuedAgain: (text: string): Prompt => promptOf(`The task has been queued again. It now reads:\n\n${text}`),
  cutShort: (): Prompt => promptOf('Your last turn was cut short. Check how far you got, then go on with the task.'),
  moved: (): Prompt => promptOf(MOVED),
  seized: (text: string): Prompt =>
    promptOf(`${MOVED} Work that had not been pushed is missing. The task reads:\n\n${text}`),
  notReady: (fault: string, output?: string): Prompt =>
    reportOf(`Your work is not ready: ${fault}. Mend that.${output === undefined ? '' : ` ${quote(output)}`}`),
  messageRefused: (fault: string, output: string, message: string): Prompt =>
    reportOf(
      `Your work is not ready: ${fault}. Give another commit message, between <commit> and </commit>. The one that it refused:\n\n${message}\n\n${quote(output)}`,
    ),
  conflict: (cause: string, base: string, files: string[], messages: string[]): Prompt =>
    reportOf(
      `Your work was approved, but could not land: ${cause}. Croft has put it on top of ${base} in your worktree. Resolve the conflicts in these files, keeping the purpose of both sides:\n${[...files, '', ...messages].join('\n')}`,
    ),
  failsWithBase: (cause: string, base: string, output: string): Prompt =>
    reportOf(
      `Your work was approved, but could not land: ${cause}. Croft has put it on top of ${base} in your worktree. Make that pass again. ${quote(output)}`,
    ),
};

/** What a reply lacks stays as the run last gave it. */
export function readReply(text: string, earlier: Run): Pick<Run, 'summary' | 'proposal'> {
  const proposal = [...text.matchAll(PROPOSAL)].at(-1)?.[1]?.trim();
  return {
    summary: clip(text.replace(PROPOSAL, '').trim(), MAX_WORDS) || earlier.summary,
    proposal: proposal ? clip(proposal, MAX_WORDS) : earlier.proposal,
  };
}
