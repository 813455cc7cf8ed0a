/** Moves: noticing that a project was moved, deleted or made anew, and having its state follow. */
export { moveControllers } from './controllers.ts';
export { essenceOf, readEssence } from './essence.ts';
export { anchorFolder, isFollowed, markMet, readFolders } from './folders.ts';
export { endProject, followMoves, followRename, type Keeper } from './follow.ts';
export { countRemovals, findReplaced, type Former, lastHolder } from './former.ts';
export { moveOutTo, movingFrom } from './left-behind.ts';
export { renamedTo } from './renames.ts';
