/** From a planner's calls of `add_task` to the files of its tasks. Pure. */
import { stringify } from 'yaml';
import { MAX_CHILDREN, type Proposal } from '../../../../schema/plan.ts';
import { MAX_TASK_TEXT_BYTES, type TaskFile, taskNameOf } from '../../../../schema/task.ts';
import { findCircles } from '../after.ts';

const NAME_LENGTH = 48;

export interface Setting {
  name: string;
  file: TaskFile;
  /** A task of this name exists, and is none of the plan's. */
  isTaken: (name: string) => boolean;
}

const slugOf = (text: string): string => taskNameOf(text.replaceAll('/', ' ')).slice(0, NAME_LENGTH).replace(/-$/, '');

/** A later call under the same name replaces an earlier one. */
function latestOf(proposals: Proposal[]): Map<string, Proposal> {
  const latest = new Map<string, Proposal>();
  for (const proposal of proposals) {
    const text = proposal.text.trim();
    const name = slugOf(proposal.name ?? '') || slugOf(text.split('\n', 1)[0] ?? '') || 'task';
    if (text === '') latest.delete(name);
    else latest.set(name, { ...proposal, text, after: proposal.after.map(slugOf) });
  }
  return latest;
}

function findFault(latest: Map<string, Proposal>, { name: plan, isTaken }: Setting): string | undefined {
  if (latest.size > MAX_CHILDREN) return `the plan has ${latest.size} tasks, and may have ${MAX_CHILDREN}`;
  for (const [name, { text, after }] of latest) {
    if (Buffer.byteLength(text) > MAX_TASK_TEXT_BYTES)
      return `the text of ${name} is over ${MAX_TASK_TEXT_BYTES / 1000} KB`;
    const unknown = after.find((other) => !latest.has(other) && (other === plan || !isTaken(other)));
    if (unknown !== undefined) return `${name} is after "${unknown}", which is no task of the plan`;
  }
  const [circle] = findCircles(new Map([...latest].map(([name, { after }]) => [name, after]))).values();
  return circle && `its tasks are after each other in a circle: ${circle.join(', ')}`;
}

/** By name, the source of each file. A task gets the plan's rights and nothing from the planner but its text and its order. */
export function draftPlan(proposals: Proposal[], setting: Setting): Map<string, string> | { fault: string } {
  const latest = latestOf(proposals);
  const fault = findFault(latest, setting);
  if (fault !== undefined) return { fault };
  const names = new Map<string, string>();
  for (const wanted of latest.keys()) {
    let name = wanted;
    for (let count = 2; setting.isTaken(name) || (name !== wanted && latest.has(name)); count++)
      name = `${wanted}-${count}`;
    names.set(wanted, name);
  }
  const { priority, host, engine, model, permissionMode, tools, base, check } = setting.file;
  const inherited = { priority, host, engine, model, permissionMode, tools, base, check };
  return new Map(
    [...latest].map(([wanted, { text, after: given }]) => {
      const isRoot = !given.some((other) => names.has(other));
      const after = [
        ...new Set([...(isRoot ? setting.file.after : []), ...given.map((other) => names.get(other) ?? other)]),
      ];
      const front = { status: 'todo', parent: setting.name, after: after.length > 0 ? after : undefined, ...inherited };
      return [names.get(wanted) ?? wanted, `---\n${stringify(front, { lineWidth: 0 })}---\n${text}\n`];
    }),
  );
}
