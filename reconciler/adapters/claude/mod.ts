/**
 * A mod is a plugin that runs inside Claude Code. Croft's submits a message with no use of the input box, so nothing that
 * a person types is touched. They talk through files in the signals folder, and a rename decides who has a message.
 * It also leaves a gauge during and after each turn, with no need of the status line, which stays the person's.
 */
import { existsSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { makeDir, readText, unlessMissing, writeAtomic } from '../state/disk.ts';
import { fingerprint } from '../state/stamp.ts';

const ALIVE = 'mod';
const OFFERED = 'offered.json';
const TAKEN = 'taken.json';
const OUTCOME = 'outcome.json';
const POLL_MS = 100;
const GAUGE_MS = 3000;

const REGISTER = `
let written;
async function leaveGauge($) {
  const dir = await $.env.get('CROFT_GAUGES');
  const chat = await $.session.id();
  const { cost, rateLimits } = await $.session.usage();
  const gauge = JSON.stringify({ usd: cost?.usd, rateLimits });
  // A write would make the folder anew where the workspace has been moved.
  if (written === chat + gauge || !(await $.fs.exists(dir))) return;
  written = chat + gauge;
  await $.fs.write(dir + '/' + chat + '.json', gauge);
}

export function register(on) {
  let isInTurn = false;
  on('turn.start', async ($, event, next) => {
    isInTurn = true;
    return next(event);
  });
  on('session.start', async ($, event, next) => {
    const dir = await $.env.get('CROFT_SIGNALS');
    const carryOut = async ({ text, command, args }) =>
      command === undefined ? $.prompt.submit({ text, asUser: true }) : $.command.run({ command, args });
    $.clock.every(${POLL_MS}, async () => {
      if (!(await $.fs.exists(dir + '/${OFFERED}'))) return;
      await $.fs.rename(dir + '/${OFFERED}', dir + '/${TAKEN}');
      const message = JSON.parse(await $.fs.read(dir + '/${TAKEN}'));
      const { drop, error, text } = await carryOut(message).catch((cause) => ({ error: String(cause) }));
      const printed = message.command === undefined ? undefined : text;
      await $.fs.write(dir + '/${OUTCOME}', JSON.stringify({ id: message.id, drop, error, printed }));
    });
    $.clock.every(${GAUGE_MS}, async () => {
      if (isInTurn) await leaveGauge($);
    });
    await $.fs.write(dir + '/${ALIVE}', '');
    return next(event);
  });
  on('turn.complete', async ($, event, next) => {
    isInTurn = false;
    written = undefined;
    await leaveGauge($);
    return next(event);
  });
}
`;

const FILES = {
  '.claude-plugin/plugin.json': JSON.stringify({ name: 'croft' }),
  'hooks/hooks.json': JSON.stringify({ modules: ['./register.js'] }),
  'hooks/register.js': REGISTER,
};

/** As an archive, which starts sooner: into a folder Claude Code first writes a megabyte of types. Gives what a launch adds. */
export async function installMod(
  dir: string,
  signalsDir: string,
  gaugesDir: string,
): Promise<{ plugin: string; env: Record<string, string> }> {
  const plugin = join(dir, `${fingerprint(FILES).slice(0, 16)}.zip`);
  if (!existsSync(plugin)) {
    const { zipSync } = await import('fflate/browser');
    const entries = Object.entries(FILES).map(([file, text]) => [file, Buffer.from(text)] as const);
    await writeAtomic(plugin, Buffer.from(zipSync(Object.fromEntries(entries))));
  }
  makeDir(gaugesDir);
  return { plugin, env: { CROFT_SIGNALS: signalsDir, CROFT_GAUGES: gaugesDir } };
}

/** False where mods are switched off, or Claude Code is too old for them. */
export const hasMod = (dir: string): boolean => existsSync(join(dir, ALIVE));

export type PluginMessage = { id: string } & ({ text: string } | { command: string; args: string });

/** `held`: it goes in when the session is next idle. `dropped`: Claude Code takes only a typed prompt now, as after Esc. */
export type PluginMessageState =
  { state: 'held' | 'dropped' } | { state: 'done'; printed?: string } | { state: 'refused'; error: string };

const report = z.object({
  id: z.string(),
  drop: z.string().optional(),
  error: z.string().optional(),
  printed: z.string().optional(),
});

function readReport(file: string): z.infer<typeof report> | undefined {
  try {
    return report.parse(JSON.parse(readText(file) ?? ''));
  } catch {
    // It is not there, or is being written.
    return undefined;
  }
}

/** Undefined unless the mod has taken this message. */
export function readPluginMessage(dir: string, id: string): PluginMessageState | undefined {
  if (readReport(join(dir, TAKEN))?.id !== id) return undefined;
  const outcome = readReport(join(dir, OUTCOME));
  if (outcome?.id !== id) return { state: 'held' };
  if (outcome.error !== undefined) return { state: 'refused', error: outcome.error.replace(/^.*\$\.\w+\.\w+: /, '') };
  // A command that fails, as /compact does at a limit, only prints so.
  if (outcome.printed?.startsWith('Error')) return { state: 'refused', error: outcome.printed };
  return outcome.drop === undefined ? { state: 'done', printed: outcome.printed } : { state: 'dropped' };
}

export function offerPluginMessage(dir: string, pluginMessage: PluginMessage): Promise<void> {
  clearPluginMessage(dir);
  return writeAtomic(join(dir, OFFERED), JSON.stringify(pluginMessage));
}

/** After this the mod has the message, as `readPluginMessage` tells, or never will. */
export function withdrawPluginMessage(dir: string): void {
  unlessMissing(() => unlinkSync(join(dir, OFFERED)));
}

/** For the holder of another engine, which does what the mod does. */
export const announceMod = (dir: string): void => writeFileSync(join(dir, ALIVE), '');

/** Carries out the message that is offered, if there is one. `carryOut` gives the reason if it cannot. */
export function takePluginMessage(dir: string, carryOut: (pluginMessage: PluginMessage) => string | undefined): void {
  const isTaken = unlessMissing(() => (renameSync(join(dir, OFFERED), join(dir, TAKEN)), true));
  if (!isTaken) return;
  const pluginMessage = JSON.parse(readText(join(dir, TAKEN)) ?? '') as PluginMessage;
  writeFileSync(join(dir, OUTCOME), JSON.stringify({ id: pluginMessage.id, error: carryOut(pluginMessage) }));
}

export function clearPluginMessage(dir: string): void {
  for (const file of [OFFERED, TAKEN, OUTCOME]) rmSync(join(dir, file), { force: true });
}

/** Before a start. */
export function clearMod(dir: string): void {
  rmSync(join(dir, ALIVE), { force: true });
  clearPluginMessage(dir);
}
