/** Backup: snapshots of the chats, push and sync, and the report of what they leave out. */
export { backUp, type BackupResult, commitFolder, publishForgotten, syncWorkspace } from './back-up.ts';
export { backupControllers } from './controllers.ts';
export { refuseIfPublic } from './push-guard.ts';
export { type CheckoutLooks, rememberLooks } from './report/checkouts.ts';
export { type BackupStatus, backupStatus } from './report/status.ts';
export { snapshotsKeeper } from './snapshots/keeper.ts';
export { copyPrivacy, includeChats, privacyKeeper } from './snapshots/privacy.ts';
export { awaitedChats, chatsToRestore } from './snapshots/restore.ts';
export { readForgotten } from './snapshots/sources.ts';
export { dropChats, markForgotten, snapshotChats } from './snapshots/store.ts';
export { clearName, successionControllers } from './snapshots/succession.ts';
export { type Exchange, refuseIfHeld } from './sync/exchange.ts';
export { lastSyncDir, requestSync, syncFault, wantSync } from './sync/timer.ts';
export { mergeChatFile } from './snapshots/three-way.ts';
