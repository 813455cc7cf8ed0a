import { placeOf, VERDICT_OF } from '../../../../schema/evidence.ts';
import { describeSize } from '../../../../schema/size.ts';
import { formatUsd } from '../../../../schema/usage.ts';
import { plural } from '../../../../schema/words.ts';
import { describeFailure } from '../../../features/checks/index.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { readTask, readTaskLog, type Related, type TaskDetail } from '../../../features/tasks/index.ts';
import { openWithState, type ReportOptions } from '../command.ts';
import { paint, plain, plainLine, print, printJson } from '../output.ts';
import { namedTask } from './subject.ts';
import { VERDICT_COLOURS } from './table.ts';

const MAX_FILES = 50;
const MAX_OUTPUT_LINES = 20;

function printSection(title: string, lines: (string | false | null | undefined)[]): void {
  const text = lines.filter(Boolean).join('\n');
  if (text !== '') print(`\n${paint('bold', title)}\n${text.replace(/^(?=.)/gm, '  ')}`);
}

function describeFindings({ findings }: TaskDetail): string[] {
  return findings.map((finding) => {
    const { code, message } = finding;
    const parts = [
      paint(VERDICT_COLOURS[VERDICT_OF[code]], code),
      plainLine(placeOf(finding) ?? ''),
      plainLine(message),
    ];
    return parts.filter(Boolean).join('  ');
  });
}

function describeCheck({ check, address }: TaskDetail): string[] {
  if (!check) return [];
  const whole = paint('dim', `"croft show ${address} --log" gives its whole output.`);
  if (check.failure === undefined) return [plainLine(`"${check.command}" passed.`), whole];
  const output = plain(check.output).split('\n').slice(-MAX_OUTPUT_LINES);
  return [plainLine(`It has not passed: ${describeFailure(check)}.`), ...output.map((line) => `> ${line}`), whole];
}

function describeFiles(changes: TaskDetail['changes']): string[] {
  const { files = [], total = 0 } = changes ?? {};
  const lines = files.slice(0, MAX_FILES).map(({ kind, path, from, added, removed, uncounted, modes }) => {
    const counts = uncounted ? 'binary or very large' : `+${added} −${removed}`;
    const facts = [counts, modes && `mode ${modes.join(' → ')}`].filter(Boolean).join(', ');
    return `${kind.padEnd(8)}  ${plainLine(from ? `${from} → ${path}` : path)}  ${paint('dim', facts)}`;
  });
  return total > MAX_FILES ? [...lines, `And ${plural(total - MAX_FILES, 'more file')}.`] : lines;
}

function describeRelated({ address, status, verdict, title, after }: Related): string {
  const facts = [(status === 'review' && verdict) || status, after.length > 0 && `after ${after.join(', ')}`];
  return `${address}  ${plainLine(title)}  ${paint('dim', plainLine(facts.filter(Boolean).join(', ')))}`;
}

export function printTask(task: TaskDetail): void {
  const { address, title, status, verdict, head, size, usd, reason, turned_down, rounds, since } = task;
  print(paint('bold', plainLine(`${address}: ${title}`)));
  const facts = [status, verdict && paint(VERDICT_COLOURS[verdict], verdict), head && plainLine(head).slice(0, 7)];
  print([...facts, size?.files && describeSize(size), formatUsd(usd)].filter(Boolean).join(' · '));
  for (const line of [turned_down, reason]) if (line) print(paint('yellow', plainLine(line)));
  if (task.pr !== null && !reason?.includes(task.pr)) print(plainLine(`Pull request: ${task.pr}`));
  printSection('Findings', describeFindings(task));
  printSection('Task', [plain(task.text)]);
  printSection('Summary', [task.summary && plain(task.summary)]);
  printSection('Its tasks, in order', task.children.map(describeRelated));
  printSection('Its stack, in the order of landing', task.stack.map(describeRelated));
  const remarks = rounds.at(-1)?.remarks ?? [];
  printSection(
    'Your last remarks',
    remarks.map((each) => plain([placeOf(each), each.text].filter(Boolean).join(': '))),
  );
  printSection('Check', describeCheck(task));
  printSection('Commit message', [task.message && size?.files !== 0 && plain(task.message)]);
  if (since)
    printSection('Since your last review', since.total === 0 ? ['Nothing has changed.'] : describeFiles(since));
  printSection('Files', describeFiles(task.changes));
  printSection('Ignored by git, and so left out', task.left_out.map(plainLine));
}

export async function showCommand(address: string, options: ReportOptions & { log?: boolean }): Promise<void> {
  const croft = await openWithState(options);
  const taskState = await namedTask(croft, address);
  if (options.log) {
    const log = readTaskLog(croft, taskState);
    return options.json ? printJson({ log }) : print(plain(log).trimEnd());
  }
  const task = await readTask(croft, tmuxEngine(croft), taskState.task.project.key, taskState.task.name);
  return options.json ? printJson({ task }) : printTask(task);
}
