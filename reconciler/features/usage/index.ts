/** Usage: the tokens and money that chats and sweeps have taken, and how full a subscription's windows are. */
export { readChart, type UsageChart } from './chart.ts';
export { type CountedChat, listCountedChats, readCountedChat, usageOfChat } from './chats.ts';
export { noteSweep, usageKeeper } from './ledger.ts';
export { type Grouping, readUsage, spentToday } from './report.ts';
export { usageSchema } from './tally.ts';
