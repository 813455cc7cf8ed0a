import { repoHold } from '../../adapters/git/hold.ts';
import { gitPath } from '../../adapters/git/paths.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, projectController, rootController, type Step } from '../../loop/controller.ts';
import { areAliasesStale, identityOf, renamedTo } from '../identity/index.ts';
import { isFollowed, isNewcomer, readFolders } from './folders.ts';
import { followMoves, followRename, type Keeper } from './follow.ts';
import { leftBehindController } from './left-behind.ts';

interface Observed {
  /** A folder has gone, or a renamed project has changed, unnoticed. */
  isBehind: boolean;
  renames: { from: string; to: string }[];
  /** One has gone so lately that git may yet tell where to. */
  isEarly: boolean;
}

async function observe(croft: Croft, keepers: Keeper[]): Promise<Observed> {
  const known = await readFolders(croft);
  const live = new Set(croft.tree.all().flatMap(({ key, orphaned }) => (orphaned ? [] : [key])));
  const left = [...known.values()].filter(({ key }) => !live.has(key));
  const withState = new Set(left.length === 0 ? [] : keepers.flatMap((keeper) => keeper.keys(croft)));
  const stranded = left.filter(({ key }) => withState.has(key));
  const renames: Observed['renames'] = [];
  for (const { key } of stranded.length > 0 && (await repoHold(croft.root, croft.env)) ? [] : stranded) {
    const target = await renamedTo(croft, key);
    if (target) renames.push({ from: key, to: target.key });
  }
  const hasGone = left.some(({ key, goneAt }) => goneAt === undefined && identityOf(croft, key) === undefined);
  return {
    isBehind: hasGone || (await areAliasesStale(croft)),
    renames,
    isEarly: stranded.some(({ goneAt = -Infinity }) => Math.abs(croft.now() - goneAt) < croft.timings.moveGraceMs),
  };
}

/** These come before all others, so that no controller acts on another project's state. */
export function moveControllers(keepers: Keeper[]): Controllers {
  const follow: Step = {
    kind: 'follow-moves',
    description: 'Note which folders have come, gone or moved',
    quiet: true,
    isBookkeeping: true,
    run: (croft) => followMoves(croft, () => keepers),
  };
  const carry = ({ from, to }: Observed['renames'][number]): Step => ({
    kind: 'follow-rename',
    subject: from,
    description: `Hand the state of ${from} to ${to}, its new name`,
    run: (croft) => followRename(croft, keepers, from, to),
  });
  const arrivals = projectController({
    name: 'moves',
    async observe(croft, { key }) {
      const known = await readFolders(croft);
      const identity = identityOf(croft, key);
      const folder = known.get(key);
      if (identity === undefined) return 'known';
      if (folder?.identity === identity && folder.goneAt === undefined)
        return isNewcomer(croft, folder) ? 'new' : 'known';
      return isFollowed(croft, known, key) ? 'new' : 'changed';
    },
    plan({ key }, folder) {
      if (folder !== 'changed') return { steps: folder === 'new' ? [follow] : [] };
      const description = `Sort out the state of ${key}, whose folder has been moved here or made anew`;
      return { steps: [{ ...follow, description, isBookkeeping: false }] };
    },
  });
  const departures = rootController({
    name: 'moves',
    observe: (croft) => observe(croft, keepers),
    plan: ({ isBehind, renames, isEarly }, now, { pollMs }) => ({
      steps: isBehind ? [follow] : renames.map(carry),
      recheckAt: isEarly ? now + pollMs / 2 : undefined,
    }),
    watch: ({ root }) => [gitPath(root)],
  });
  return { project: [arrivals, leftBehindController], root: [departures] };
}
