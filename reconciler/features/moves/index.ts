/** Moves: having a project's state follow when it is moved, deleted or made anew. */
export { moveControllers } from './controllers.ts';
export { anchorFolder, isFollowed, markMet, readFolders } from './folders.ts';
export { endProject, followMoves, followRename, type Keeper } from './follow.ts';
export { moveOutTo, movingFrom } from './left-behind.ts';
