/** Works out which endings this machine must add to its snapshot, when a name passes to another project. */
import type { Croft } from '../../croft.ts';
import { essenceOf, readEssence } from './essence.ts';
import { findReplaced, type Former, lastHolder } from './former.ts';
import { isStillHere } from './holder.ts';
import { type Ending, type Endings, type KnownEndings, lifeOf, pendingEnding } from './lives.ts';

/** A former project, and the essence of the one that takes its name. */
type Succession = [former: Former, essence: string];

/** For names whose folders hold nothing of an earlier project. `successions` may be news to every machine. */
export function endingsToCatchUp(
  { all, own }: KnownEndings,
  keys: string[],
  successions: ReadonlyMap<string, Succession> = new Map(),
): Endings {
  const wanted = keys.map((key): [string, Ending[]] => {
    const known = all.get(key) ?? [];
    const succession = successions.get(key);
    if (!succession) return [key, known];
    const [{ renamedTo, ...former }, essence] = succession;
    if (known.some(({ mark, next }) => mark === former.mark && next?.key !== key)) return [key, known];
    const next = renamedTo === undefined ? undefined : { key: renamedTo, life: lifeOf(own, renamedTo) };
    return [key, [...known, { ...former, hasTwin: essence === former.essence, next }]];
  });
  return new Map(wanted.filter(([key, endings]) => endings.length > lifeOf(own, key)));
}

/** For a project that is about to be made with this project.yaml, under a name that has no folder. */
export async function endingsForNewProject(
  croft: Croft,
  endings: KnownEndings,
  key: string,
  text: string,
): Promise<Endings> {
  const former = await lastHolder(croft, key);
  return endingsToCatchUp(endings, [key], new Map(former ? [[key, [former, essenceOf(key, text)]]] : []));
}

/** For folders that have appeared here with no chats. With `isFirstLook` all have, so none takes another's place. */
export async function endingsForNewFolders(
  croft: Croft,
  endings: KnownEndings,
  keys: string[],
  isFirstLook: boolean,
): Promise<Endings> {
  const newcomers: string[] = [];
  for (const key of keys) {
    const ending = pendingEnding(endings, key);
    if (!ending || !(await isStillHere(croft, key, ending))) newcomers.push(key);
  }
  const formers = await findReplaced(croft, isFirstLook ? [] : newcomers);
  return endingsToCatchUp(
    endings,
    newcomers,
    new Map([...formers].map(([key, former]) => [key, [former, readEssence(croft, key)]])),
  );
}

/** For a name whose earlier `life` has come back. */
export function endingsForReturn({ own }: KnownEndings, key: string, life: number): Endings {
  const endings = own.get(key) ?? [];
  const next = { key, life: endings.length };
  return new Map([[key, endings.map((each, index) => (index === life ? { ...each, next } : each))]]);
}
