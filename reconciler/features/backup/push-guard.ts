/**
 * A pre-push hook that asks who can read the remote at the moment of a plain `git push`. The refspec goes by the last
 * answer, which a new URL or a repository that was made public has overtaken.
 */
import { chmodSync } from 'node:fs';
import { CroftError } from '../../../schema/error.ts';
import { askUrlsAsStranger } from '../../adapters/git/anonymous.ts';
import { type Config, valueOf } from '../../adapters/git/config.ts';
import { sharedPath } from '../../adapters/git/paths.ts';
import { CHATS_REF } from '../../adapters/git/snapshots.ts';
import { readText, writeAtomic } from '../../adapters/state/disk.ts';
import { shellQuote } from '../../adapters/shell/quote.ts';
import type { Croft } from '../../croft.ts';
import { cliScript } from '../../package.ts';

const MARK = '# Croft wrote this hook. You may replace it with your own.';

/** For Croft's own pushes, which have asked already. */
export const ASKED = { CROFT_ASKED_REMOTE: '1' };

const hookFile = ({ root }: Croft): string => sharedPath(root, 'hooks/pre-push');

const HOOK = `#!/bin/sh
${MARK}
node=${shellQuote(process.execPath)} croft=${shellQuote(cliScript)}
refs=$(cat)
case "$CROFT_ASKED_REMOTE,$2,$refs" in
  ,/*) ;;
  ,*'${CHATS_REF} '*) if [ -x "$node" ] && [ -f "$croft" ]; then "$node" "$croft" guard-push --root . -- "$2" || exit; fi ;;
esac
# Git LFS would have had this place.
if [ -n "$refs" ] && [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ]; then echo "$refs" | git lfs pre-push "$@"; fi
`;

/** Git has room for one such hook, and the person's own comes first. */
export function needsPushGuard(croft: Croft, config: Config): boolean {
  if (valueOf(config, 'core.hookspath') !== undefined) return false;
  const present = readText(hookFile(croft));
  return present === undefined || (present.includes(MARK) && present !== HOOK);
}

export async function installPushGuard(croft: Croft): Promise<void> {
  await writeAtomic(hookFile(croft), HOOK);
  chmodSync(hookFile(croft), 0o755);
}

/** What the hook runs. */
export async function refuseIfPublic(croft: Croft, url: string): Promise<void> {
  if ((await askUrlsAsStranger(croft, [url])) !== 'open') return;
  const hint = 'Nothing was pushed. "croft backup" pushes all but the chats, and has "git push" do the same.';
  throw new CroftError('forbidden', 'This push holds your chats, and anyone can read the remote', hint);
}
