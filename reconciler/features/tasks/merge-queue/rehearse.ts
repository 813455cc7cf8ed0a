/** Joins and checks the tasks in review as a landing would, and lands nothing. What stands in their way becomes a finding. */
import { explainError } from '../../../../schema/error.ts';
import { type Finding, FINDING_CODES } from '../../../../schema/evidence.ts';
import { namesOf, oneLine } from '../../../../schema/words.ts';
import { type Base, findBase } from '../../../adapters/git/branches.ts';
import { diffEntries } from '../../../adapters/git/change.ts';
import type { Repo } from '../../../adapters/git/run.ts';
import type { Croft } from '../../../croft.ts';
import { type CheckResult, checkTree, describeFailure } from '../../checks/index.ts';
import { tidyFindings } from '../../evidence/index.ts';
import { baseFails, bisect, type Culprit, type Item, join, sift } from '../../landing/index.ts';
import { mask } from '../../secrets/index.ts';
import { isolatedAssignment, requireRepo } from '../../worktrees/index.ts';
import type { RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { type Rehearsal, rehearsalFile } from '../record.ts';
import { joinLanded } from '../sharing.ts';
import { baseNameOf } from '../stacks/parents.ts';
import { itemOf } from '../stacks/start.ts';
import type { StepContext } from '../steps/step.ts';
import { restate } from '../steps/submit.ts';
import { checkOf, hasOwnCheck } from '../terms.ts';
import { updateTask } from '../write.ts';
import type { Entrant, Lineup } from './lineup.ts';

type Player = Entrant & Item;

/** The tasks of one base. */
interface Stage {
  repo: Repo;
  base: Base;
  onto: string;
  players: Player[];
}

type Check = (tree: string) => Promise<CheckResult>;

/** These, and all that they are after, in the order of the stage. */
function withParents({ players }: Stage, chosen: Player[]): Player[] {
  const names = new Set(chosen.map(({ name }) => name));
  for (const { name, after } of players.toReversed()) if (names.has(name)) for (const other of after) names.add(other);
  return players.filter(({ name }) => names.has(name));
}

const describeAhead = (names: string[]): string =>
  `${namesOf(names)}, which ${names.length === 1 ? 'is' : 'are'} ahead of it`;

/** Each file is put down to the tasks ahead that change it, or else to the base. */
async function describeConflict({ repo, base }: Stage, files: string[], ahead: Player[]): Promise<Finding[]> {
  const changed = new Map<string, string[]>();
  for (const { name, change } of ahead)
    for (const { path } of await diffEntries(repo, change.start, change.head))
      changed.set(path, [...(changed.get(path) ?? []), name]);
  return files.map((file) => {
    const rivals = changed.get(file);
    const message = rivals
      ? `It conflicts here with ${describeAhead(rivals)}.`
      : `It conflicts with ${base.name} here.`;
    return { code: 'conflict', message, file };
  });
}

/** A second bisection finds the task that it fails with. */
async function describeCulprit(stage: Stage, { item, result, ahead }: Culprit<Player>, check: Check): Promise<Finding> {
  const own = withParents(stage, [item]);
  const others = ahead.filter((each) => !own.includes(each));
  const fails = async (count: number): Promise<boolean> => {
    const { joined } = await join(stage.repo, stage.onto, withParents(stage, [...others.slice(0, count), item]));
    return (await check(joined.at(-1)?.tree ?? stage.onto)).failure !== undefined;
  };
  const rival = others[(await bisect(-1, others.length, fails)) - 1];
  const end = oneLine(result.output.slice(-300));
  const partner = rival ? describeAhead([rival.name]) : stage.base.name;
  const message = `Together with ${partner}, ${describeFailure(result)}.${end === '' ? '' : ` Its output ends: ${end}`}`;
  return { code: 'conflict', message };
}

/** Those that are ready are checked by themselves first, since they are likely to land so. Gives why the base fails alone. */
async function checkGroup(
  { croft, signal }: StepContext,
  stage: Stage,
  group: Player[],
  found: Map<string, Finding[]>,
): Promise<string | undefined> {
  const { task } = group[0] as Player;
  const command = checkOf(task);
  if (command === undefined) return undefined;
  const source = isolatedAssignment(task.project, 'rehearsal', { name: '.rehearsal', base: baseNameOf(task, task) });
  const passed = group.map(({ seen }) => (seen.work?.check?.failure === undefined ? seen.work?.check?.key : undefined));
  const check: Check = (tree) =>
    checkTree(croft, { source, pool: 'check', check: command, onto: stage.onto, passed, signal }, tree);
  for (const chosen of [group.filter(({ isReady }) => isReady), group]) {
    const players = withParents(stage, chosen).filter(({ name }) => !found.has(name));
    const { culprits, baseFailure } = await sift(stage.repo, stage.onto, players, {
      check,
      blamesTaskOnly: hasOwnCheck(task),
    });
    if (baseFailure) return baseFails(stage.base.name, baseFailure).message;
    for (const culprit of culprits.filter(({ item }) => group.includes(item)))
      found.set(culprit.item.name, [await describeCulprit(stage, culprit, check)]);
  }
  return undefined;
}

async function setStage(croft: Croft, entrants: Entrant[]): Promise<Stage> {
  const { task } = entrants[0] as Entrant;
  const repo = requireRepo(croft, task.project);
  const base = await findBase(repo, baseNameOf(task, task));
  const onto = await joinLanded(
    croft,
    task.project,
    repo,
    base,
    entrants.flatMap(({ landed }) => landed),
  );
  const players: Player[] = [];
  for (const entrant of entrants) {
    // Another machine may not have pushed its branch.
    const item = await itemOf(repo, base, entrant.seen).catch(() => undefined);
    if (item) players.push({ ...item, ...entrant });
  }
  return { repo, base, onto, players };
}

function groupBy<Each>(items: Each[], keyOf: (item: Each) => string | undefined): Each[][] {
  return [...new Set(items.map(keyOf))].map((key) => items.filter((item) => keyOf(item) === key));
}

async function play(context: StepContext, stage: Stage, found: Map<string, Finding[]>): Promise<string | undefined> {
  const { repo, onto, players } = stage;
  const { joined, conflicts } = await join(repo, onto, players);
  const fitting = joined.map(({ item }) => item);
  for (const { item, files } of conflicts) {
    const own = withParents(stage, [item]);
    const ahead = fitting.filter((each) => players.indexOf(each) < players.indexOf(item) && !own.includes(each));
    found.set(item.name, await describeConflict(stage, files, ahead));
  }
  let baseFailure: string | undefined;
  for (const group of groupBy(fitting, ({ task }) => checkOf(task)))
    baseFailure = (await checkGroup(context, stage, group, found)) ?? baseFailure;
  return baseFailure;
}

export async function rehearse(context: StepContext, { entrants, fingerprint }: Lineup): Promise<void> {
  const { croft, signal } = context;
  const { project } = (entrants[0] as Entrant).task;
  const found = new Map<string, Finding[]>();
  const rehearsal: Rehearsal = { terms: fingerprint, tasks: {} };
  for (const group of groupBy(entrants, ({ task }) => baseNameOf(task, task))) {
    try {
      rehearsal.baseFailure = (await play(context, await setStage(croft, group), found)) ?? rehearsal.baseFailure;
      for (const { task, seen } of group)
        rehearsal.tasks[task.name] = {
          head: seen.work?.head ?? '',
          findings: tidyFindings(found.get(task.name) ?? []),
        };
    } catch (error) {
      if (signal.aborted) return;
      // Nobody waits for it, and a landing will say what is wrong.
      croft.log(`The tasks of ${project.name} could not be rehearsed: ${explainError(error)}`);
    }
  }
  const { tasks, baseFailure } = await mask(croft, project, rehearsal);
  await rehearsalFile(croft, project.key).write({ terms: fingerprint, tasks, baseFailure });
}

/** Its findings of the kind `conflict` become those of the last rehearsal. */
export function noteRehearsal({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { rehearsed = [], record } = task;
  const submission = submissionOf(record.phase);
  const all = [...(submission.findings ?? []).filter(({ code }) => code !== 'conflict'), ...rehearsed];
  const findings = FINDING_CODES.flatMap((code) => all.filter((finding) => finding.code === code));
  const line =
    rehearsed.length > 0 ? 'A rehearsal shows that it cannot land.' : 'A rehearsal shows no conflict any more.';
  return updateTask(croft, task, {
    event: { type: 'updated', submission: { ...submission, findings } },
    say: (phase) => restate(phase, line),
  });
}
