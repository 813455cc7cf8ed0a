import type { Command } from 'commander';
import { nameOfAgent, slugOf } from '../../../schema/names.ts';
import { formatUsd } from '../../../schema/usage.ts';
import { oneLine } from '../../../schema/words.ts';
import type { ChatMessage, ToolCall } from '../../adapters/engine/chats.ts';
import type { Croft } from '../../croft.ts';
import type { CountedChat } from '../../features/usage/index.ts';
import { addReport, impliedKey, openToRead, openToWrite, type ReportOptions } from './command.ts';
import { type Cell, localTime, paint, plain, print, printJson, printTable, remark } from './output.ts';

const feature = () => import('../../features/chats/index.ts');

const counted = () => import('../../features/usage/index.ts');

interface ChatsOptions extends ReportOptions {
  before?: number;
  archive?: boolean;
  unarchive?: boolean;
}

function rowOf({ id, agent, origin, trigger, updated, title, archived, usage }: CountedChat): Cell[] {
  const by = (agent && nameOfAgent(agent)) ?? (trigger === undefined ? '' : origin);
  return [id, by, localTime(updated), formatUsd(usage?.usd ?? null), archived ? [`${title} (archived)`, 'dim'] : title];
}

async function list(croft: Croft, key: string, { json }: ChatsOptions): Promise<void> {
  const chats = await (await counted()).listCountedChats(croft, key);
  if (json) printJson({ chats });
  else if (chats.length > 0) printTable(['CHAT', 'WITH', 'UPDATED', 'COST', 'TITLE'], chats.map(rowOf));
  else print(`${slugOf(key)} has no chats yet. "croft send ${slugOf(key)} <text>" starts one.`);
}

function printMessage({ role, text, tool, rewound }: ChatMessage): void {
  const mark = rewound ? ' (rewound)' : '';
  if (role === 'user' || role === 'assistant') return print(`\n${paint('bold', `${role}${mark}:`)} ${plain(text)}`);
  print(paint('dim', `  [${plain(text)}${tool?.failed ? ': failed' : ''}]${mark}`));
  printWork(tool?.work, '    ');
}

/** A terminal cannot fold, so each of a subagent's messages gets one line. */
function printWork(work: ToolCall['work'], indent: string): void {
  if (work?.cut) print(paint('dim', `${indent}…`));
  for (const { role, text, tool } of work?.messages ?? []) {
    const line = oneLine(text, 160);
    const speaker = role === 'user' ? 'prompt' : 'subagent';
    print(paint('dim', indent + (role === 'user' || role === 'assistant' ? `${speaker}: ${line}` : `[${line}]`)));
    printWork(tool?.work, `${indent}  `);
  }
}

async function show(croft: Croft, key: string, id: string, { json, before }: ChatsOptions): Promise<void> {
  const page = await (await counted()).readCountedChat(croft, key, id, { before });
  if (json) return printJson(page);
  print(paint('bold', plain(page.chat.title)));
  page.messages.forEach(printMessage);
  if (page.before !== null) remark(`\nEarlier messages: croft chats ${slugOf(key)} ${id} --before ${page.before}`);
}

async function archive(croft: Croft, key: string, id: string, options: ChatsOptions): Promise<void> {
  const { archiveChat } = await import('../../features/triggers/index.ts');
  const result = await archiveChat(croft, key, id, !options.unarchive);
  if (options.json) return printJson(result);
  print(`${result.archived ? 'Archived' : 'Unarchived'} ${id}.`);
  if (result.triggers.length > 0) print(`Queued, to run while Croft is up: ${result.triggers.join(', ')}.`);
}

async function chats(slug: string | undefined, id: string | undefined, options: ChatsOptions): Promise<void> {
  const writes = options.archive || options.unarchive;
  const croft = await (writes ? openToWrite : openToRead)(options);
  const key = await impliedKey(croft, slug);
  if (id === undefined) return list(croft, key, options);
  return (writes ? archive : show)(croft, key, (await feature()).completeId(croft, key, id), options);
}

export function addChatCommands(program: Command): void {
  addReport(program, 'chats [slug] [id]', "list a project's chats, or show one; the start of an id is enough", [
    'chats bees',
    'chats bees 5c0375b4',
    'chats bees 5c0375b4 --archive',
  ])
    .option('--before <place>', 'show the page before this place', Number)
    .option('--archive', 'archive the chat, which fires onArchive triggers')
    .option('--unarchive', 'undo that')
    .action(async (slug: string | undefined, id: string | undefined, options: ChatsOptions, command: Command) => {
      if (options.archive && options.unarchive) command.error('error: give --archive or --unarchive, not both');
      const needsId = options.archive || options.unarchive || options.before !== undefined;
      if (needsId && id === undefined) command.error('error: name the project and the chat');
      await chats(slug, id, options);
    });
}
