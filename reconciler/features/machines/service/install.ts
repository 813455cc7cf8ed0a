import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseEnv } from 'node:util';
import { CroftError } from '../../../../schema/error.ts';
import { shellQuote } from '../../../adapters/shell/quote.ts';
import { readText, writeAtomic } from '../../../adapters/state/disk.ts';
import { isLoopback } from '../../../adapters/state/machine.ts';
import { findOwner } from '../../../adapters/state/owner.ts';
import type { Croft } from '../../../croft.ts';
import { cliScript } from '../../../package.ts';
import { launchd } from './launchd.ts';
import { envFileOf, type Manager, type Service, serviceOf, withEnvFile, withheldNames } from './service.ts';
import { systemd } from './systemd.ts';

const MANAGERS = { systemd, launchd };

const ENV_SEED = '# Variables for Croft and its agents, one NAME=value a line. Restart the service after a change.\n';

export type ServiceAction = 'print' | 'install' | 'uninstall';

export interface ServiceOptions {
  manager: keyof typeof MANAGERS;
  port: number;
  host: string;
}

export interface ServiceOutcome {
  name: string;
  file: string;
  /** What to tell a person, before the commands. */
  summary: string;
  content?: string;
  commands: string[];
  warning?: string;
}

type Done = Omit<ServiceOutcome, 'name' | 'file'>;

function missingVariables({ env }: Croft, service: Service, host: string): string | undefined {
  const given = parseEnv(readText(envFileOf(service)) ?? '');
  const wanted = new Set([...withheldNames(env), ...(isLoopback(host) ? [] : ['CROFT_TOKEN'])]);
  const missing = [...wanted].filter((name) => !(name in given));
  return missing.length === 0
    ? undefined
    : `The service lacks ${missing.join(', ')}. Add what it needs to ${envFileOf(service)}.`;
}

async function install(croft: Croft, manager: Manager, service: Service, { host }: ServiceOptions): Promise<Done> {
  if (cliScript.includes('/_npx/'))
    throw new CroftError('conflict', "This Croft is in npx's cache, which npm may clear", 'Install it for good first.');
  const file = manager.fileOf(service);
  const envFile = envFileOf(service);
  const isNew = !existsSync(file);
  mkdirSync(dirname(envFile), { recursive: true });
  if (!existsSync(envFile)) writeFileSync(envFile, ENV_SEED, { mode: 0o600 });
  const content = manager.render(withEnvFile(service));
  await writeAtomic(file, content);
  const warning = missingVariables(croft, service, host);
  const handOver =
    isNew && findOwner(croft.stateDir, croft.root) ? [`croft down --root ${shellQuote(croft.root)}`] : [];
  return {
    summary: `Wrote ${file}. Start it with:`,
    content,
    warning,
    commands: [...handOver, ...manager.start(service)],
  };
}

function uninstall(manager: Manager, service: Service): Done {
  const file = manager.fileOf(service);
  if (!existsSync(file)) return { summary: `There is no ${file}.`, commands: [] };
  for (const each of [file, ...manager.linksOf(service)]) rmSync(each, { force: true });
  return { summary: `Removed ${file}, and kept ${envFileOf(service)}. Stop it with:`, commands: manager.stop(service) };
}

function show(manager: Manager, service: Service): Done {
  const content = manager.render(existsSync(envFileOf(service)) ? withEnvFile(service) : service);
  return { summary: content.trimEnd(), content, commands: [] };
}

export async function runService(
  croft: Croft,
  action: ServiceAction,
  options: ServiceOptions,
): Promise<ServiceOutcome> {
  const manager = MANAGERS[options.manager];
  const service = serviceOf(croft, ['--host', options.host, '--port', String(options.port)]);
  const actions = {
    print: () => show(manager, service),
    install: () => install(croft, manager, service, options),
    uninstall: () => uninstall(manager, service),
  };
  return { name: service.name, file: manager.fileOf(service), ...(await actions[action]()) };
}
