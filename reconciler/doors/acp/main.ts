/** `acp hold <plan>` holds an engine's pipes in a pane, so that a turn outlives Croft. `acp try <start>` only opens a session. */
import { readFileSync } from 'node:fs';
import { hintOf, messageOf } from '../../../schema/error.ts';
import { connect } from '../../adapters/acp/connection.ts';
import type { Plan, Start } from '../../adapters/acp/plan.ts';
import { openSession } from '../../adapters/acp/session.ts';
import { hold, NOBODY_LISTENS } from './hold.ts';

async function tryOut(start: Start): Promise<void> {
  const connection = connect(start, NOBODY_LISTENS);
  const report = await openSession(connection, start).catch((error: unknown) => ({
    fault: messageOf(error),
    hint: hintOf(error),
  }));
  connection.kill();
  process.stdout.write(JSON.stringify(report), () => process.exit());
}

const [verb, file = ''] = process.argv.slice(2);
const given: unknown = JSON.parse(readFileSync(file, 'utf8'));
// It starts in a folder that confined code writes, and needs nothing there.
process.chdir('/');
// These were kept from this process, and are meant for the engine's.
if (process.env.CROFT_NODE_OPTIONS) process.env.NODE_OPTIONS = process.env.CROFT_NODE_OPTIONS;
void (verb === 'try' ? tryOut(given as Start) : hold(given as Plan).then(() => process.exit(1)));
