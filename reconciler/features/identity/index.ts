/**
 * Identity: which project a folder is, when names are reused and folders move. Projects carry no id, so it is inferred,
 * and only here, from three signs:
 *
 * - On one machine, the **folder** itself, which survives a `mv` (folder.ts).
 * - Through git, which makes new folders, the **essence** of its project.yaml and the renames in the history (essence.ts,
 *   renames.ts, aliases.ts, former.ts).
 * - Between machines, which **life** of its name a project is, counted in the snapshots (lives.ts, holder.ts, endings.ts).
 *
 * `moves` and `backup` act on the answers.
 */
export { areAliasesStale, dropAliases, refreshAliases } from './aliases.ts';
export { endingsForNewFolders, endingsForNewProject, endingsForReturn, endingsToCatchUp } from './endings.ts';
export { isSameProject } from './essence.ts';
export { identityOf, listIdentities } from './folder.ts';
export { noteRename } from './former.ts';
export { findReturn, isSuperseded, ownerFinder } from './holder.ts';
export {
  type Endings,
  formatEndings,
  isOutlived,
  joinEndings,
  type KnownEndings,
  lifeOf,
  lifeOfFolder,
  parseEndings,
  pastFolder,
  presentName,
} from './lives.ts';
export { renamedTo } from './renames.ts';
