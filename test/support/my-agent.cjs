#!/usr/bin/env node
// An agent that Croft has never heard of. It cannot resume a session, and reports no usage. Its login says how it misbehaves.
const { execSync, spawn } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

function talk(input, output, methods = {}) {
  const waiting = new Map();
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  createInterface({ input }).on('line', async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (method === undefined) return waiting.get(id)?.(result);
    try {
      if (id !== undefined) send({ id, result: await methods[method](params) });
    } catch ({ code = -32_603, message }) {
      send({ id, error: { code, message } });
    }
  });
  const ask = (method, params) =>
    new Promise((done) => send({ id: waiting.set(waiting.size, done).size - 1, method, params }));
  return { send, ask };
}

const login = readFileSync(`${process.env.HOME}/.my-agent/login.json`, 'utf8').trim();
if (login === 'chatty') console.log('Welcome to my-agent!');
if (login === 'dying') throw new Error('my-agent is out of memory');
let tools;

const client = talk(process.stdin, process.stdout, {
  initialize: () => (['silent', 'chatty'].includes(login) ? new Promise(() => {}) : { protocolVersion: 1 }),
  async 'session/new'({ mcpServers: [server] }) {
    if (login === 'expired') throw Object.assign(new Error('Authentication required'), { code: -32_000 });
    const child = server && spawn(server.command, server.args);
    tools = child && talk(child.stdout, child.stdin);
    await tools?.ask('initialize', {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'mine', version: '1' },
    });
    return { sessionId: 'one' };
  },
  async 'session/prompt'({ sessionId, prompt: [{ text }] }) {
    if (login === 'limited') throw new Error('You have reached your limit');
    const colour = {
      type: 'string',
      title: 'Colour',
      oneOf: [
        { const: '#f00', title: 'Red' },
        { const: '#00f', title: 'Blue' },
      ],
    };
    const form = {
      sessionId,
      mode: 'form',
      message: 'Which colour?',
      requestedSchema: { type: 'object', properties: { colour } },
    };
    const answer = text.includes('@@ask') ? (await client.ask('elicitation/create', form)).content?.colour : '';
    const [, command = 'true'] = [...text.matchAll(/@@run (.+)/g)].at(-1) ?? [];
    execSync(command, { env: { ...process.env, ANSWER: answer, PROMPT: text } });
    await tools.ask('tools/call', {
      name: 'finish',
      arguments: { outcome: 'done', summary: 'Mine has done it.', commit: 'Do it my way' },
    });
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Done.' } };
    client.send({ method: 'session/update', params: { sessionId, update } });
    return { stopReason: 'end_turn' };
  },
});
process.stdin.on('end', () => process.exit());
