/** Opens an engine's session: the earlier one where it can, and else a new one. */
import * as acp from '@agentclientprotocol/sdk';
import { CroftError } from '../../../schema/error.ts';
import type { Connection } from './connection.ts';
import type { Start } from './plan.ts';

const { initialize, session: SESSION } = acp.methods.agent;

export interface Session {
  id: string;
  isResumed: boolean;
  model?: string;
  /** The program and its version, as it names them. */
  program?: string;
}

type Opened = Pick<acp.NewSessionResponse, 'configOptions'>;

async function chooseModel(
  { agent, answerOf }: Connection,
  { name, model, patienceMs }: Start,
  sessionId: string,
  opened: Opened,
): Promise<string | undefined> {
  const option = opened.configOptions?.find(({ category }) => category === 'model');
  const current = option?.type === 'select' ? option.currentValue : undefined;
  if (model === undefined || model === current) return current;
  if (option?.type !== 'select')
    throw new CroftError(
      'invalid',
      `${name} offers no choice of model`,
      'Remove "model", and choose it in the settings of the agent.',
    );
  const offered = option.options.flatMap((each) => ('group' in each ? each.options : each)).map(({ value }) => value);
  if (!offered.includes(model))
    throw new CroftError('invalid', `${name} has no model "${model}"`, `It offers ${offered.join(', ')}.`);
  await answerOf(agent.request(SESSION.setConfigOption, { sessionId, configId: option.id, value: model }), patienceMs);
  return model;
}

export async function openSession(connection: Connection, start: Start, earlier?: string): Promise<Session> {
  const { agent } = connection;
  const { name, command, patienceMs, tools: [file, ...args] = [] } = start;
  const answerOf = <Answer>(request: Promise<Answer>): Promise<Answer> => connection.answerOf(request, patienceMs);
  const { protocolVersion, agentCapabilities, agentInfo } = await answerOf(
    agent.request(initialize, {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: { elicitation: { form: {} } },
    }),
  );
  if (protocolVersion !== acp.PROTOCOL_VERSION)
    throw new CroftError(
      'unavailable',
      `${name} speaks version ${protocolVersion} of the protocol, and Croft version ${acp.PROTOCOL_VERSION}`,
    );

  const place = {
    cwd: command.cwd,
    mcpServers: file === undefined ? [] : [{ name: 'croft', command: file, args, env: [] }],
  };
  async function resume(sessionId: string): Promise<acp.NewSessionResponse | undefined> {
    const { sessionCapabilities, loadSession } = agentCapabilities ?? {};
    if (!sessionCapabilities?.resume && !loadSession) return undefined;
    const request: Promise<Opened | void> = sessionCapabilities?.resume
      ? agent.request(SESSION.resume, { ...place, sessionId })
      : agent.request(SESSION.load, { ...place, sessionId });
    // Whatever is wrong with more than this session, the new one will say.
    return answerOf(request).then(
      (opened) => ({ ...opened, sessionId }),
      () => undefined,
    );
  }
  const resumed = earlier === undefined ? undefined : await resume(earlier);
  const begin = (): Promise<acp.NewSessionResponse> => answerOf(agent.request(SESSION.new, place));
  const opened = resumed ?? (await begin());
  return {
    id: opened.sessionId,
    isResumed: resumed !== undefined,
    model: await chooseModel(connection, start, opened.sessionId, opened),
    program: agentInfo ? `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}` : undefined,
  };
}
