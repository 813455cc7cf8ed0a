/** Claude Code, in Croft's words. Its files, flags, tags and status words go no further than this folder. */
export {
  type Activity,
  activityDir,
  describeUnknown,
  readActivity,
  readAllActivities,
  readLiveActivities,
  type TurnPhase,
} from './activity.ts';
export {
  callNameOf,
  chatFlags,
  type Context,
  hasMcpTools,
  type McpServer,
  type Profile,
  profileFlags,
} from './flags.ts';
export { type Gate, openGate } from './gate.ts';
export { gaugesDir } from './gauges.ts';
export { answerOf, judgeCall, type ToolCall } from './guard.ts';
export {
  type ChatResult,
  type ChatRun,
  parseChatResult,
  printFlags,
  runChat,
  runStructured,
  type StructuredRun,
} from './headless.ts';
export {
  type Claude,
  credentialsFile,
  encodeCwd,
  HOME_VARIABLE,
  locateClaude,
  modelHosts,
  modelVariables,
  transcriptFolder,
  transcriptFolders,
} from './home.ts';
export { clearPrompt, clearSignals, faultFile, readSignals, type Signals, toolsListedFile } from './hooks.ts';
export { asPlainText, carries, hasStash, readInputBox, readPlainText, showControls } from './input.ts';
export {
  isLeftOver,
  linkChats,
  type LinkState,
  moveLinks,
  readLinkState,
  repoint,
  unlinkChats,
  unlinkFolder,
} from './links.ts';
export { isLoggedOut, loginAdvice, payingVariable } from './login.ts';
export {
  clearPluginMessage,
  type PluginMessage,
  type PluginMessageState,
  hasMod,
  installMod,
  offerPluginMessage,
  readPluginMessage,
  takePluginMessage,
  withdrawPluginMessage,
} from './mod.ts';
export { RefusalError } from './refusals.ts';
export { Reporter } from './reporter.ts';
export { answerHook, type HookedRequest, readRequests, releaseHook } from './requests.ts';
export { isWithinMode, ruleWithinMode, unaskedTools } from './rights.ts';
export { CONTAINED_TOOLS, literalPattern, type PathRules } from './rules.ts';
export { lendSkills } from './skills.ts';
export { callOffWait, closeLimitMenu, showsLimitMenu, submit, type Terminal } from './submit.ts';
export { type Digest, readDigest } from './transcripts/digest.ts';
export { messagesForward } from './transcripts/forward.ts';
export { copyCompanions, listTranscripts, ownTranscript } from './transcripts/list.ts';
export { repairChat } from './transcripts/repair.ts';
export { rewoundIn } from './transcripts/rewound.ts';
export { subagentsDir } from './transcripts/subagents.ts';
export { summarize } from './transcripts/summary.ts';
export {
  countTries,
  hasPrompt,
  hasResult,
  hasTurnEnded,
  isUnbegun,
  readAddedTasks,
  readLastTurn,
  readOutcome,
  readReply,
  type Reply,
  type TurnOutcome,
} from './transcripts/turns.ts';
export { ChatWriter, readChatEnd } from './transcripts/writer.ts';
export { copyAnswers, grantTrust, isTrusted, openQuestion, wantsNotifications, withoutDeclinedKey } from './trust.ts';
export { findUsedDirs, outsideOwnWorktree, type UsedDir } from './used-dirs.ts';
export { explainOldVersion, MIN_CLAUDE_VERSION, missingClaude, readVersion } from './version.ts';
