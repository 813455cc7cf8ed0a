/** Agents: who should run, their processes in tmux, and the messages that they are sent. */
export { mapAccount } from './accounts.ts';
export { findAgent, type NamedAgent, splitAddress, whoNeedsYou } from './address.ts';
export { checkAgentFiles } from './checks.ts';
export { agentControllers } from './controllers.ts';
export { interrupt } from './interrupt.ts';
export { agentsKeeper } from './keeper.ts';
export { newTag } from './messages/inbox.ts';
export {
  cancelMessage,
  countFailed,
  type ListedMessage,
  listMessages,
  resendMessage,
  wakeOrRetry,
} from './messages/manage.ts';
export { type MessageReport, readMessage } from './messages/report.ts';
export { sendMessage, type Sent } from './messages/send.ts';
export { appoint, dismissAgent, instruct, parkAgent, undelivered } from './posts.ts';
export { readRecord } from './records.ts';
export { readOpenRequests, readSession, Sessions } from './sessions.ts';
export { currentChat, resumeAfterMove, markSeen, suspend, trust, wake } from './actions.ts';
