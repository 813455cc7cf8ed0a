/** `guard <plan> [--approve]` is a hook of Claude Code. It holds the tools that run outside the sandbox to the plan. */
import { readFileSync } from 'node:fs';
import { answerOf, judgeCall, type ToolCall } from '../../adapters/claude/index.ts';
import { noteRefused, readPlan } from '../../adapters/sandbox/plan.ts';

const [planFile = '', flag] = process.argv.slice(2);
const plan = readPlan(planFile);
const call = JSON.parse(readFileSync(0, 'utf8')) as ToolCall;
const verdict = judgeCall(plan.policy, call);
if (verdict.kind === 'deny' && verdict.host !== undefined) noteRefused(plan, verdict.host);
const answer = answerOf(call, verdict, flag === '--approve');
if (answer) console.log(JSON.stringify(answer));
