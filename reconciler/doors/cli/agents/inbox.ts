import { parseAgentId, spokenId } from '../../../../schema/names.ts';
import { oneLine } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import {
  cancelMessage,
  listMessages,
  readMessage,
  resendMessage,
  splitAddress,
} from '../../../features/agents/index.ts';
import { refreshLooks, withOtherMessages } from '../../../features/peers/index.ts';
import { ensureUp } from '../background.ts';
import { openToWrite, type ReportOptions } from '../command.ts';
import { type Cell, print, printJson, printTable } from '../output.ts';
import { namedAgent } from './follow.ts';

interface InboxOptions extends ReportOptions {
  cancel?: string;
  here?: boolean;
  resend?: string;
}

/** A project's name stands for all of its agents here, and not only for its lead. */
async function recipientsAt(croft: Croft, address: string): Promise<(id: string) => boolean> {
  const { key, agent } = splitAddress(croft, address.trim().toLowerCase(), undefined);
  if (agent === undefined && address.trim() !== '' && croft.tree.read(key))
    return (id) => parseAgentId(id)?.key === key;
  const named = await namedAgent(croft, address);
  return (id) => id === named.id;
}

export async function inboxCommand(address: string | undefined, options: InboxOptions): Promise<void> {
  const croft = { ...(await openToWrite(options)), isAlone: options.here };
  if (options.cancel !== undefined) {
    const wasWaiting = !readMessage(croft, options.cancel).done;
    const cancelled = await cancelMessage(croft, options.cancel);
    if (options.json) return printJson(cancelled);
    return print(`${cancelled.id}: ${wasWaiting ? cancelled.error : 'It had failed, and is off the list'}.`);
  }
  if (options.resend !== undefined) {
    const sent = await resendMessage(croft, options.resend);
    await ensureUp(croft);
    return options.json ? printJson(sent) : print(`Message ${sent.id} is in the inbox of ${spokenId(sent.to)}.`);
  }
  await refreshLooks(croft);
  const isAsked = address === undefined ? () => true : await recipientsAt(croft, address);
  const messages = withOtherMessages(croft, await listMessages(croft)).filter(({ to }) => isAsked(to));
  if (options.json) return printJson({ messages });
  if (messages.length === 0) return print('No message is waiting, and none has failed.');
  const rows = messages.map(({ id, to, state, words, reason }): Cell[] => [
    id,
    spokenId(to),
    [state, state === 'failed' ? 'red' : 'yellow'],
    oneLine(words, 40),
    reason ?? '',
  ]);
  printTable(['MESSAGE', 'TO', 'STATE', 'TEXT', 'WHY'], rows);
}
