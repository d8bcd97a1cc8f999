import { existsSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { WITHHELD_BY_GEMINI } from '../core/model/agent-files.js';
import { messageWithNext } from '../core/model/errors.js';
import { redactorFor } from '../store/recorder.js';
import { TOOLS } from './tools.js';

const HEARTBEAT_MS = 10_000;
const INSTRUCTIONS =
  'Write a test that fails without your change, and call fable_verify when you have finished. Call fable_plan first if the request has several requirements. A change is done only on PASS. Otherwise report exactly what is not verified. Only a person approves an exception.';

function createServer(version: string, running: Set<AbortController>): McpServer {
  const server = new McpServer({ name: 'git-fable', version }, { instructions: INSTRUCTIONS });
  for (const [name, { description, input, output, annotations, run }] of Object.entries(TOOLS)) {
    server.registerTool(
      name,
      { description, inputSchema: z.strictObject(input), outputSchema: output, annotations },
      async (args, { mcpReq }) => {
        const controller = new AbortController();
        running.add(controller);
        if (mcpReq.signal.aborted) controller.abort();
        mcpReq.signal.addEventListener('abort', () => controller.abort());
        const progressToken = mcpReq._meta?.progressToken;
        let [count, latest] = [0, ''];
        const progress = (message: string): void => {
          latest = message;
          if (progressToken !== undefined)
            mcpReq
              .notify({ method: 'notifications/progress', params: { progressToken, progress: ++count, message } })
              .catch(() => {});
        };
        // A client may give up on a call that says nothing for a while.
        const heartbeat = setInterval(() => progress(latest), HEARTBEAT_MS);
        try {
          const { value, text, isError } = await run(args, { signal: controller.signal, progress });
          return { content: [{ type: 'text', text }], structuredContent: { ...value }, isError };
        } catch (error) {
          const text = messageWithNext(error);
          return { content: [{ type: 'text', text: await redactorFor(undefined).text(text) }], isError: true };
        } finally {
          clearInterval(heartbeat);
          running.delete(controller);
        }
      },
    );
  }
  return server;
}

/** Serves until the client goes or `signal` says so. What is running then is ended, and recorded as interrupted. */
export async function serve(version: string, signal: AbortSignal): Promise<void> {
  const project = process.env.GIT_FABLE_PROJECT;
  if (project && existsSync(project)) process.chdir(project);
  // Gemini CLI passes a variable that is not set as an empty one, which a test would take for its value.
  for (const name of WITHHELD_BY_GEMINI) if (process.env[name] === '') delete process.env[name];
  const running = new Set<AbortController>();
  const handle = serveStdio(() => createServer(version, running));
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    signal.addEventListener('abort', resolve);
  });
  for (const controller of running) controller.abort();
  await handle.close();
}
