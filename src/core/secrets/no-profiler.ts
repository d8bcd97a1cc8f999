// The build puts this in place of @secretlint/profiler. That one keeps a mark of every scan, and searches them all
// for each new one, so a process that scans often, such as the MCP server, gets ever slower.
export const secretLintProfiler = { mark(): void {} };
