/** How Croft reads the chats of an engine. Only the engine knows what the lines of its transcripts mean. */
import type { Tokens } from '../../../schema/usage.ts';
import type { TranscriptFile } from './chat-files.ts';

/** A place in a chat is a byte offset in its file. */
export interface ChatReader {
  /** The chats in a folder, which need not exist yet. No file is opened. */
  list(dir: string): TranscriptFile[];
  /** It is asked for every chat of a list, so its cost must not grow with the chat. */
  summarize(transcript: TranscriptFile): Promise<ChatSummary>;
  /** The newest messages, or those before a place that an earlier page gave. */
  readPage(file: string, before?: number): Promise<MessagePage>;
  /** Undefined if the model has done nothing after `since` that still stands. */
  readLastTurn(transcript: TranscriptFile, since: number): Promise<LastTurn | undefined>;
  /** Calls `each` for what was spent after `from`. Gives the place to go on from. */
  readSpending(file: string, from: number, each: (spending: Spending) => void): Promise<number>;
  /** Every whole record, in order. Two copies of a chat are compared by these. */
  readLinks(file: string): Promise<Link[]>;
  /** The lines of these records, each with its line break, as they would stand in the chat `chat`. */
  linesOfLinks(file: string, links: Link[], chat?: string): AsyncIterable<string>;
  /** Whether these bytes hold the random id of a record, so that no other chat has the same. */
  holdsRecordId(bytes: Buffer): boolean;
  /** The working directory of each of the engine's processes on this machine, whether Croft started it or not. */
  findOpenDirs(): Promise<string[]>;
}

export interface ChatSummary {
  /** The name that the person gave, else the engine's title, else the first prompt. Empty if nothing was said. */
  title: string;
  started?: string;
  /** The time of the last message. A file's own time says less: a clone or a copy resets it. */
  updated?: string;
  /** The directory in which the chat began. */
  cwd?: string;
  /** Absent for Claude Code. */
  engine?: string;
  model?: string;
  /** The size of the chat's context at its last reply. */
  tokens?: number;
}

export interface MessagePage {
  /** Oldest first. */
  messages: ChatMessage[];
  /** Pass this to get the next older page; null on the oldest. */
  before: number | null;
  /** The `before` of the next newer page, unless that is the newest. */
  after?: number;
}

export interface ToolCall {
  name: string;
  /** Indented JSON. */
  input: string;
  /** Absent while the tool runs, or if the agent was stopped first. */
  result?: string;
  failed?: boolean;
  /** It has failed because a person or a rule said no. */
  denied?: true;
  work?: Work;
}

/** What the subagent that a call started has said and done. */
export interface Work {
  /** Oldest first. Their offsets are no places in the chat. */
  messages: ChatMessage[];
  /** Older ones were left out. */
  cut: boolean;
}

export interface ChatMessage {
  /** `system` is what neither side said: a slash command, an interruption, an API error. */
  role: 'user' | 'assistant' | 'tool' | 'system';
  /** For a tool call, one line: its name and main argument. */
  text: string;
  /** Who sent a prompt, where Croft has said so in `text`, and the words without what Croft put first. */
  sender?: string;
  words?: string;
  at?: string;
  /** Where the message's record starts in the file. `before: offset` gives the page that ends just before it. */
  offset: number;
  tool?: ToolCall;
  /** The person took this turn back, and the chat went on without it. */
  rewound?: true;
  /** A prompt that repeats the one before it, whose turn was cut short. */
  resent?: true;
}

/** `unsure`: a reply was filed before its message had ended, so a tool call may yet follow. */
export type TurnState = 'open' | 'unsure' | 'ended';

export interface LastTurn {
  state: TurnState;
  /** When the model last spoke or called a tool. */
  at?: string;
}

export type Spending =
  /** A message comes once for each of its blocks, and the last has its final count. */
  | { kind: 'tokens'; message: string; model: string; at: number; tokens: Tokens }
  /** Dollars by model since the chat began, with its subagents. Written when a process ends. */
  | { kind: 'cost'; totals: Record<string, number> };

/** One whole line of a transcript, as a place in the chat's tree. */
export interface Link {
  start: number;
  end: number;
  /** The same in every copy of the chat. */
  id: string;
  /** Whether other records can follow it. */
  isNode: boolean;
  /** Null for a first record; undefined for one that names none. */
  parent?: string | null;
  /** A prompt, a reply, a tool call or its result. The rest is bookkeeping, which an engine may add at any time. */
  isSaid: boolean;
  isSidechain: boolean;
}
