import { CroftError } from '../../../../schema/error.ts';
import { agentId, parseAgentId, spokenId, taskOfAgent } from '../../../../schema/names.ts';
import { type AgentRequest, type Answer, gistOf, layOut, questionsOf, visible } from '../../../../schema/request.ts';
import { needsPerson } from '../../../../schema/session.ts';
import { oneLine, plural } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import { Sessions } from '../../../features/agents/index.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { findPeer } from '../../../features/machines/index.ts';
import {
  callPeer,
  findSubject,
  refreshLooks,
  withOtherRequests,
  withOtherSessions,
} from '../../../features/peers/index.ts';
import { answerRequest } from '../../../features/requests/index.ts';
import { readTaskFolder } from '../../../features/tasks/index.ts';
import { describeSession, namedAgent, projectNamedBy } from '../agents/follow.ts';
import { impliedKey, openToWrite, type ReportOptions, requirePerson } from '../command.ts';
import { paint, plain, print, printJson, remark } from '../output.ts';
import { askPerson } from './prompts.ts';

interface AnswerOptions extends ReportOptions {
  allow?: boolean;
  allowSession?: boolean;
  deny?: string | true;
  text?: string[];
  here?: boolean;
}

const OUTCOMES = { allow: 'Allowed', 'allow-session': 'Allowed, also for this session', deny: 'Denied' };

function printRequest(request: AgentRequest): void {
  const { id, session_id, machine, subagent, kind, cwd, grants } = request;
  const who = [spokenId(session_id), subagent && `(its ${subagent} subagent)`, machine && `on ${machine}`]
    .filter(Boolean)
    .join(' ');
  const { title, command, patch, plan, fields } = layOut(request);
  print(`${paint('bold', visible(who))} ${title}  ${paint('dim', id)}`);
  const questions = questionsOf(request).flatMap(({ question, options }) => [
    question,
    ...options.map(({ label, description }, at) => `  ${at + 1}. ${[label, description].filter(Boolean).join(': ')}`),
  ]);
  const body = [command ?? patch ?? plan ?? [], questions].flat().join('\n').replace(/\n$/, '');
  // The bar keeps the agent's lines from passing for Croft's.
  const quote = (text: string): void => print(visible(text).replace(/^/gm, paint('dim', '│ ')));
  if (body !== '') quote(body);
  for (const [name, value] of kind === 'permission' ? [...fields, ['in', cwd]] : []) quote(`${name}: ${value}`);
  if (grants.length > 0) print('Allowing it for this session also lets it, unasked:');
  for (const grant of grants) quote(grant);
}

function answerInFlags(request: AgentRequest, { allow, allowSession, deny, text }: AnswerOptions): Answer {
  if (deny !== undefined) return { decision: 'deny', message: deny === true ? undefined : deny };
  const questions = questionsOf(request);
  if (questions.length === 0 && (allow || allowSession)) return { decision: allow ? 'allow' : 'allow-session' };
  if (questions.length === 0) throw new CroftError('invalid', 'That request is no question', 'Use --allow or --deny.');
  if (text?.length !== questions.length)
    throw new CroftError(
      'invalid',
      `It asks ${plural(questions.length, 'question')}`,
      'Give --text once for each, in order.',
    );
  return {
    decision: 'allow',
    answers: Object.fromEntries(questions.map(({ question }, at) => [question, text[at] ?? ''])),
  };
}

/** `subject` names a project, an agent, or one request by its id. Undefined where it names none of these. */
async function requestsOf(croft: Croft, all: AgentRequest[], subject: string): Promise<AgentRequest[] | undefined> {
  if (all.some(({ id }) => id === subject)) return all.filter(({ id }) => id === subject);
  const named = projectNamedBy(croft, subject);
  if (named) return all.filter(({ session_id }) => parseAgentId(session_id)?.key === named.key);
  const found = findSubject(croft, subject.trim().toLowerCase(), await impliedKey(croft, undefined));
  if (!found) return undefined;
  const { project, name } = found;
  const isKnown = Object.hasOwn(project.agents, name) || readTaskFolder(project).paths.has(taskOfAgent(name) ?? '');
  return isKnown ? all.filter(({ session_id }) => session_id === agentId(project.key, name)) : undefined;
}

async function refuseSubject(croft: Croft, subject: string): Promise<AgentRequest[]> {
  if (/^[A-Za-z0-9]{12}$/.test(subject))
    throw new CroftError('conflict', `${subject} is no open request, and no agent`);
  // It says what is wrong with the address.
  await namedAgent(croft, subject);
  return [];
}

async function carry(croft: Croft, request: AgentRequest, answer: Answer, { json }: ReportOptions): Promise<void> {
  const peer = findPeer(croft, request.machine);
  const call = {
    method: 'POST',
    path: `/api/requests/${request.id}`,
    body: Buffer.from(JSON.stringify(answer)),
    isPerson: true,
  };
  await (peer ? callPeer(croft, peer, call) : answerRequest(tmuxEngine(croft), request.id, answer));
  if (json) printJson({ request });
  else
    print(
      `${answer.answers ? 'Answered' : OUTCOMES[answer.decision]}: ${oneLine(gistOf(request), 200)} (${spokenId(request.session_id)})`,
    );
}

async function remarkOnDialogs(croft: Croft): Promise<void> {
  for (const session of withOtherSessions(croft, await new Sessions(croft).started()))
    if (session.status === 'waiting' && needsPerson(session) && !session.requests)
      remark(
        plain(
          `${describeSession(session)}. Croft cannot carry that: use "croft attach ${session.address ?? session.session_id}".`,
        ),
      );
}

export async function answerCommand(subject: string | undefined, options: AnswerOptions): Promise<void> {
  const croft = { ...(await openToWrite(options)), isAlone: options.here };
  requirePerson(croft, 'answer a request');
  await refreshLooks(croft);
  const all = withOtherRequests(croft, await tmuxEngine(croft).requests());
  const { deny } = options;
  // In `--deny bees`, the name would be taken for the reason, and the denial could go to any agent.
  if (subject === undefined && typeof deny === 'string' && !/\s/.test(deny) && (await requestsOf(croft, all, deny)))
    throw new CroftError(
      'invalid',
      `"${deny}" could be the reason, or whom to deny`,
      `Put the name first, as in "croft answer ${deny} --deny".`,
    );
  const requests =
    subject === undefined ? all : ((await requestsOf(croft, all, subject)) ?? (await refuseSubject(croft, subject)));
  const [first] = requests;
  if (!first) await remarkOnDialogs(croft);
  const none = `${subject === undefined ? 'No agent has a' : `${subject} has no`} request open`;

  if ((options.allow ?? options.allowSession ?? options.deny ?? options.text) !== undefined) {
    if (!first) throw new CroftError('conflict', none);
    const choices = requests.map((each) => `${each.id}  ${spokenId(each.session_id)}  ${oneLine(gistOf(each), 80)}`);
    if (requests.length > 1)
      throw new CroftError(
        'conflict',
        `${requests.length} requests are open. Name one by its id`,
        choices.join('\n  '),
      );
    return carry(croft, first, answerInFlags(first, options), options);
  }

  if (options.json) return printJson({ requests });
  if (!first) return print(`${none}.`);
  for (const request of requests) {
    printRequest(request);
    const answer = process.stdin.isTTY ? await askPerson(request) : undefined;
    if (answer === 'quit') return;
    if (answer) await carry(croft, request, answer, options);
    print();
  }
  if (!process.stdin.isTTY)
    remark(`To answer with no terminal, add --allow or --deny: croft answer ${first.id} --allow`);
}
