import { statSync } from 'node:fs';
import { CroftError } from '../../../schema/error.ts';
import { accountName } from '../../../schema/inheritable.ts';
import { parseInput } from '../../../schema/issues.ts';
import { shellQuote } from '../../adapters/shell/quote.ts';
import { readAccounts, setAccount } from '../../adapters/state/accounts.ts';
import type { Croft } from '../../croft.ts';
import { endBackoffs } from './actions.ts';

/** Says which Claude config directory an `account` name stands for on this machine. With no `dir`, none. */
export async function mapAccount(croft: Croft, given: string, dir: string | undefined): Promise<void> {
  const name = parseInput(accountName, given);
  if (dir !== undefined && !statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    const hint = `Log in there first: CLAUDE_CONFIG_DIR=${shellQuote(dir)} claude auth login`;
    throw new CroftError('not_found', `${dir} is not a directory`, hint);
  }
  if (dir === undefined && !readAccounts(croft.stateDir).has(name))
    throw new CroftError('not_found', `No account "${name}" is mapped`, '"croft account" lists them.');
  await setAccount(croft.stateDir, name, dir);
  const keys = croft.tree.all().flatMap(({ key, account }) => (account === name ? [key] : []));
  await endBackoffs(croft, keys, () => true);
}
