/** The trash: the folders of deleted projects, kept on this machine for a while. */
export { KEPT_DAYS, listTrash, type Trashed } from './entries.ts';
export { trashControllers } from './expiry.ts';
export { makeRoomInTrash, restoreFromTrash, trashFiles } from './move.ts';
