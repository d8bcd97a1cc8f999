import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const API_TOKEN = 'loopback-token-4f9a1c';

function breach({ output, conclusion, description = '', state }) {
  if (state) return [...description].length > 140 || /[\u{10000}-\u{10FFFF}]/u.test(description);
  const { title, summary, annotations = [] } = output;
  return (
    !title ||
    ![undefined, 'success', 'failure'].includes(conclusion) ||
    Buffer.byteLength(summary) > 65_535 ||
    annotations.length > 50 ||
    annotations.some(
      (one) => one.title.length > 255 || Buffer.byteLength(one.message) > 65_536 || !(one.start_line >= 1) || !one.path,
    )
  );
}

/** GitHub's check runs and statuses on loopback, with their limits. `refuse` may answer a request in their place. */
export async function fakeGitHub(refuse = (_request, _count) => undefined) {
  const github = { runs: [], statuses: [], comments: [], requests: [], url: '', head: undefined };
  const server = createServer(async (request, response) => {
    const body = request.method === 'GET' ? {} : await json(request);
    const path = request.url.replace('/repos/acme/app/', '');
    const answer = (status, value = {}, headers = {}) => response.writeHead(status, headers).end(JSON.stringify(value));
    const refusal = refuse({ method: request.method, path }, github.requests.push(`${request.method} ${path}`));
    if (request.headers.authorization !== `Bearer ${API_TOKEN}`) return answer(401, { message: 'Bad credentials' });
    if (refusal) return answer(...refusal);
    if (path === '/user') return answer(403, { message: 'Resource not accessible by integration' });
    if (path.startsWith('pulls/')) return answer(200, { head: { sha: github.head } });
    if (path.startsWith('issues/comments/'))
      return answer(200, Object.assign(github.comments[path.split('/')[2] - 1], body));
    if (request.method === 'GET') return answer(200, github.comments);
    if (path.startsWith('issues/'))
      return answer(201, {
        id: github.comments.push({ ...body, id: github.comments.length + 1, user: { type: 'Bot' } }),
      });
    if (breach(body)) return answer(422, { message: 'Validation Failed' });
    if (path === 'check-runs') return answer(201, { id: github.runs.push(body) });
    if (path.startsWith('statuses/')) return answer(201, { id: github.statuses.push({ ...body, sha: path.slice(9) }) });
    github.runs[path.split('/')[1] - 1].output.annotations.push(...body.output.annotations);
    return answer(200);
  }).listen(0, '127.0.0.1');
  // It is its own proxy, and tunnels to nothing but itself.
  server.on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    github.requests.push('CONNECT');
    server.emit('connection', socket);
  });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(github, { url: `http://127.0.0.1:${server.address().port}` });
}
