/** Chats: a project's transcripts, Croft's index of them, and how copies are compared and joined. */
export { sizeOf, STAGED_PREFIX } from '../../adapters/engine/chat-files.ts';
export {
  CHAT_INDEX_FILE,
  type ChatEntry,
  type ChatIndex,
  readChatIndex,
  triggerOf,
  triggerOrigin,
  updateChatIndex,
} from './chat-index.ts';
export { chatFile, compare } from './copies.ts';
export { catchUp, familyOf, isBehind, isUuid } from './forks.ts';
export { isInUse } from './in-use.ts';
export { type Chat, type ChatPage, completeId, listChats, readChat, requireTranscript } from './list.ts';
export { mergeChats, type MergeOptions } from './merge.ts';
export {
  type ChatFile,
  chatOfFile,
  hasContent,
  isBookkeeping,
  RECEIPT_FILE,
  type Scan,
  scanChats,
  type SkippedFile,
} from './scan.ts';
export { type ObservedTurn, observeTurn } from './turns.ts';
