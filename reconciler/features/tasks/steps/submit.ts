/** Puts work before a person, with its findings and its verdict. */
import { type Finding, verdictOf } from '../../../../schema/evidence.ts';
import { describeSize } from '../../../../schema/size.ts';
import { IN_REVIEW } from '../../../../schema/task.ts';
import { countTokens, formatUsd, sumUsage, type Usage } from '../../../../schema/usage.ts';
import { namesOf, plural } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import { describeFailure } from '../../checks/index.ts';
import { tidyFindings } from '../../evidence/index.ts';
import { splitMessage } from '../../landing/index.ts';
import { describeRefusals, describeRenamed } from '../../runs/index.ts';
import { mask } from '../../secrets/index.ts';
import { usageOfChat } from '../../usage/index.ts';
import type { RecordedTask } from '../observed.ts';
import { type Phase, type Submission, submissionOf } from '../phase.ts';
import { workerOf } from '../record.ts';
import { shareBranch } from '../sharing.ts';
import { assignmentOf, checkOf } from '../terms.ts';
import { updateTask, type Entry } from '../write.ts';
import type { StepContext } from './step.ts';

/** Of all its runs. */
export async function usageOf(croft: Croft, { project, record, workerState }: RecordedTask): Promise<Usage> {
  const chats = record.runs.map((each) => (each === workerOf(record) ? workerState?.chat : undefined) ?? each.chat);
  const all: Usage[] = [];
  for (const chat of chats) all.push(await usageOfChat(croft, project, chat));
  return sumUsage(all);
}

/** What is known from the run and the settings, with no look at the work. */
export function findingsOfRun(croft: Croft, task: RecordedTask): Finding[] {
  const { unfinished, denied } = workerOf(task.record) ?? {};
  const tools = namesOf([...new Set(denied)]);
  const messages = {
    unfinished: [unfinished],
    'no-check': [checkOf(task) === undefined ? 'No check is set, so nothing was run.' : undefined],
    protected: describeRenamed(croft, assignmentOf(task)),
    refused: [
      describeRefusals(croft, assignmentOf(task)),
      denied && `The agent was denied ${plural(denied.length, 'call')} of ${tools} in its last turn.`,
    ],
  };
  return (['unfinished', 'no-check', 'protected', 'refused'] as const).flatMap((code) =>
    messages[code].flatMap((message) => (message === undefined ? [] : { code, message })),
  );
}

/** An engine other than Claude Code need not tell either figure. */
function describeUsage(usage: Usage, engine: string | undefined): string {
  const tokens = countTokens(usage);
  const cost = formatUsd(usage.usd) || (engine !== undefined && 'cost unknown');
  return `${[tokens === 0 && engine !== undefined ? 'Tokens unknown' : `${tokens.toLocaleString('en')} tokens`, cost].filter(Boolean).join(', ')}.`;
}

function describeCheck({ check }: Submission): string | undefined {
  return check && (check.failure === undefined ? 'The check passed.' : `So far, ${describeFailure(check)}.`);
}

/** An entry for findings that have changed. Other machines read them from the last entry that gives a verdict. */
export function restate(phase: Phase, line: string): Entry {
  const { findings } = submissionOf(phase);
  return findings && phase.kind === 'review'
    ? [`${IN_REVIEW} ${verdictOf(findings)}. ${line}`, undefined, findings]
    : [line];
}

export async function submit({ croft, signal }: StepContext, task: RecordedTask, work: Submission): Promise<void> {
  const findings = tidyFindings(await mask(croft, task.project, work.findings ?? []));
  const { size, message } = work;
  const usage = await usageOf(croft, task);
  const remote = await shareBranch(croft, task, work, signal);
  const facts = [
    `${IN_REVIEW} ${verdictOf(findings)}.`,
    describeCheck(work),
    size?.files && `${describeSize(size)}.`,
    describeUsage(usage, workerOf(task.record)?.engine),
    size?.files && message && `It would land as "${splitMessage(message).subject}".`,
    remote && `Its branch is on ${remote}.`,
    task.project.tasks.review && task.record.branch === undefined && 'A task with no repository gets no reviewer.',
  ];
  await updateTask(croft, task, {
    event: { type: 'submitted', submission: { ...work, findings } },
    usd: usage.usd ?? undefined,
    say: [facts.filter(Boolean).join(' '), workerOf(task.record)?.summary, findings],
  });
}
