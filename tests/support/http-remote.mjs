// Serves the repositories below a folder by smart HTTP on loopback, and prints its port.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';

const server = createServer((request, response) => {
  const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
  const env = {
    ...process.env,
    GIT_PROJECT_ROOT: process.argv[2],
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'test',
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'] ?? '',
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
    GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  request.pipe(backend.stdin).on('error', () => {});
  const chunks = [];
  backend.stdout.on('data', (chunk) => chunks.push(chunk));
  backend.on('close', () => {
    const output = Buffer.concat(chunks);
    const end = output.indexOf('\r\n\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(
      output
        .toString('latin1', 0, end)
        .split('\r\n')
        .map((row) => row.split(': ')),
    );
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
process.stdin.on('end', () => process.exit()).resume();
