// What a user of each package would write. They are text because each is saved into the project
// that has its package: neither import resolves from here.

const ARGUMENTS = 'const [baseUrl, apiKey, failureCase] = process.argv.slice(2);';

export const PROGRAMS = [
  {
    name: 'Fixwright',
    source: `import { AgentFixer } from '@autowright/fixwright';

${ARGUMENTS}
const fixer = new AgentFixer({ apiKey, baseUrl, verbosity: 'quiet' });
const result = await fixer.fix(JSON.parse(failureCase), process.cwd());
if (!result.success) throw new Error(JSON.stringify(result));
`,
  },
  {
    name: 'Agent SDK',
    source: `import { query } from '@anthropic-ai/claude-agent-sdk';

${ARGUMENTS}
const options = {
  model: 'claude-sonnet-5-6',
  systemPrompt: 'You repair Playwright scripts.',
  tools: ['Read', 'Edit', 'Write', 'Glob', 'Grep', 'Bash'],
  permissionMode: 'acceptEdits',
  settingSources: [],
  env: {
    ...process.env,
    ANTHROPIC_BASE_URL: baseUrl,
    ANTHROPIC_API_KEY: apiKey,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  },
};
let result;
for await (const message of query({ prompt: 'Repair this failure: ' + failureCase, options })) {
  if (message.type === 'result') result = message;
}
if (result?.subtype !== 'success' || result.is_error) throw new Error(JSON.stringify(result));
`,
  },
];
