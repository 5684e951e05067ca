// An MCP server built with the official SDK. Run as a program, it speaks over stdio.
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

export const PROGRAM = fileURLToPath(import.meta.url);
const text = (value) => ({ content: [{ type: 'text', text: value }] });

export function makeServer() {
  const server = new McpServer({ name: 'shop', version: '1.0.0' });
  const inputSchema = { item: z.string() };
  server.registerTool('stock.level', { inputSchema }, ({ item }) => text(`3 × ${item}`));
  server.registerTool('process', {}, () =>
    text(JSON.stringify({ pid: process.pid, ...process.env })),
  );
  server.registerTool('fail', {}, () => ({ ...text('Out of order'), isError: true }));
  server.registerTool('x'.repeat(70), {}, () => text('long'));
  server.registerTool('hang', {}, () => new Promise(() => {}));
  return server;
}

if (process.argv[1] === PROGRAM) {
  console.error('The shop is open.');
  // It does not end when its stdin closes, so it has to be ended.
  setInterval(() => {}, 1000);
  await makeServer().connect(new StdioServerTransport());
}
