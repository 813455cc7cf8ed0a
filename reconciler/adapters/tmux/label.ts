import * as z from 'zod';
import { parseAgentId } from '../../../schema/names.ts';

const VERSION = 1;

// Each field has a fallback, because a process whose label is damaged, or from a newer Croft, is running all the same.
const labelSchema = z.object({
  /** The agent's id. */
  id: z.string().refine(parseAgentId).optional().catch(undefined),
  startedAt: z.number().catch(0),
  /** It was started because of `run: always`, on a machine that its project's `host` allowed. */
  always: z.boolean().optional().catch(undefined),
  chat: z.string().optional().catch(undefined),
  resumed: z.boolean().catch(true),
  /** Records of its chat were missing when it started. */
  repaired: z.boolean().optional().catch(undefined),
  /** Of its launch settings: a different one calls for a restart, which also mends the label. */
  fingerprint: z.string().catch(''),
  cwd: z.string().catch(''),
  /** Its Claude config directory; relative if that is inside the state directory, which can move. */
  home: z.string().optional().catch(undefined),
  /** Its transcripts reach `.chats/` through a link, not by copying. */
  linked: z.boolean().catch(false),
  /** It is the holder of this engine, and no Claude Code. */
  engine: z.string().optional().catch(undefined),
  container: z.string().optional().catch(undefined),
  /** It is one `claude -p` turn. */
  batch: z.boolean().catch(false),
  /** The start-up question that was still unanswered. */
  question: z.enum(['onboarding', 'trust']).optional().catch(undefined),
});

/** How a process was started. tmux keeps it on the pane, so an agent can be adopted with no other state. */
export type Label = z.infer<typeof labelSchema> & { id: string };

export function encodeLabel(label: Label): string {
  return Buffer.from(JSON.stringify({ version: VERSION, ...label })).toString('base64url');
}

function parse(encoded: string): z.infer<typeof labelSchema> {
  try {
    return labelSchema.parse(JSON.parse(Buffer.from(encoded, 'base64url').toString()));
  } catch {
    return labelSchema.parse({});
  }
}

/** A session is named after its agent, which is the last word on whose pane it is. */
export function decodeLabel(encoded: string, sessionName: string): Label {
  const { id = sessionName, ...label } = parse(encoded);
  return { id, ...label };
}
