import { type Command, Option } from 'commander';
import { plural } from '../../../schema/words.ts';
import type { BackupStatus } from '../../features/backup/index.ts';
import { addReport, impliedKey, online, openToRead, openToWrite, type ReportOptions } from './command.ts';
import { paint, plainLine, print, printJson, remark } from './output.ts';

const feature = () => import('../../features/backup/index.ts');

interface BackupFlags extends ReportOptions {
  message?: string;
  dryRun?: boolean;
  include?: string;
  publicChats?: boolean;
}

async function backup({ message, dryRun, include, publicChats, json, ...options }: BackupFlags): Promise<void> {
  const croft = await openToWrite(options);
  const { backUp, backupStatus, includeChats } = await feature();
  const { KEEPERS } = await import('../keepers.ts');
  if (include !== undefined) await includeChats(croft, await impliedKey(croft, include));
  const result = dryRun
    ? undefined
    : await online((network) => backUp(croft, KEEPERS, { message, publicChats, ...network }));
  const status = await backupStatus(croft);
  // With no remote, nothing has left this machine.
  if (result && (result.pushedTo === undefined || status.unprotected.some(({ kind }) => kind === 'failed')))
    process.exitCode = 1;
  if (json) return printJson({ ...result, ...status });
  if (result?.committed) print('Committed your changes.');
  if (result?.snapshotted) print('Took a snapshot of the chats.');
  if (result?.pushedTo !== undefined) print(`Pushed to ${plainLine(result.pushedTo)}.`);
  printBackupStatus(status);
}

async function sync(options: ReportOptions): Promise<void> {
  const croft = await openToWrite(options);
  const { syncAndErase } = await import('../actions.ts');
  const result = await online((network) => syncAndErase(croft, network));
  if (result.failures) process.exitCode = 1;
  if (options.json) return printJson(result);
  const upstream = plainLine(result.upstream);
  if (result.pulled) print(`Pulled from ${upstream}.`);
  if (result.pushed) print(`Pushed to ${upstream}.`);
  if (!result.pulled && !result.pushed && !result.failures) print(`Up to date with ${upstream}.`);
  if (result.withheld)
    remark(`${paint('yellow', 'warning:')} ${plainLine(result.withheld.message)}\n  ${result.withheld.hint}`);
  for (const { message, hint } of result.failures ?? [])
    remark(`${paint('red', 'error:')} ${plainLine(message)}\n  ${plainLine(hint)}`);
}

export function addBackupCommands(program: Command): void {
  addReport(program, 'backup', 'commit everything, snapshot the chats, push, and list what is left unsaved', [
    'backup',
    'backup -m "Plan the spring beds"',
    'backup --dry-run',
  ])
    .option('-m, --message <text>', 'the commit message')
    .option('-n, --dry-run', 'change nothing; list what a plain git push would not save')
    .addOption(
      new Option('--include <slug>', 'back up its chats again, though backup.chats was off').conflicts('dryRun'),
    )
    .addOption(
      new Option('--public-chats', 'push the chats this once, though anyone can read the remote').conflicts('dryRun'),
    )
    .action(backup);

  addReport(program, 'sync', 'pull, merge and push what is committed, as syncMinutes does').action(sync);

  program
    .command('guard-push <url>', { hidden: true })
    .option('--root <dir>')
    .action(async (url: string, options) => (await feature()).refuseIfPublic(await openToRead(options), url));
}

/** What a push would not save. Prints nothing where that is nothing. */
function printUnprotected({ unprotected }: BackupStatus, limit = Infinity): void {
  if (unprotected.length === 0) return;
  print(paint('yellow', 'A push would not save:'));
  for (const { message, hint } of unprotected.slice(0, limit)) {
    print(`  ${plainLine(message)}\n    ${paint('dim', plainLine(hint))}`);
  }
  if (unprotected.length > limit) print(`  and ${unprotected.length - limit} more: see "croft backup --dry-run"`);
}

export function printBackupStatus(status: BackupStatus, limit = Infinity): void {
  const { commits, chats } = status.unpushed;
  const waiting = [...(commits > 0 ? [plural(commits, 'commit')] : []), ...(chats ? ['the latest chats'] : [])];
  if (waiting.length > 0) print(`Not yet pushed to ${plainLine(status.remote ?? '')}: ${waiting.join(' and ')}.`);
  else if (status.unprotected.length === 0) print(`Everything is backed up to ${plainLine(status.remote ?? '')}.`);
  printUnprotected(status, limit);
}
