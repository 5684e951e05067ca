// A strict stand-in for GitHub, over a real bare repository. It refuses what GitHub refuses.
import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { serve } from './server.mjs';

export const TOKEN = 'ghp_testToken0123456789abcdefghijklmnop';
const API = '/api/v3/repos/acme/shop';
const invalid = (error) => [422, { message: 'Validation Failed', errors: [error] }];

export async function fakeGitHub(t, origin) {
  const git = (...args) => spawnSync('git', args, { cwd: origin, encoding: 'utf8' });
  const github = { pulls: [], gitAuthorizations: [], requests: [], tooEarly: 0 };
  let notBefore = 0;

  github.addPull = (fields) => {
    const number = github.pulls.length + 1;
    const html_url = `${github.url}/acme/shop/pull/${number}`;
    github.pulls.push({ number, html_url, state: 'open', owner: 'acme', ...fields });
    return github.pulls.at(-1);
  };
  const present = (pull) => ({
    ...pull,
    id: 1000 + pull.number,
    head: { ref: pull.head, label: `${pull.owner}:${pull.head}` },
    base: { ref: pull.base ?? 'main' },
  });

  function list(url) {
    const state = url.searchParams.get('state') ?? 'open';
    const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
    const page = Number(url.searchParams.get('page') ?? 1);
    const all = github.pulls.filter((pull) => state === 'all' || pull.state === state).toReversed();
    url.searchParams.set('page', page + 1);
    const headers = page * size < all.length ? { link: `<${url}>; rel="next"` } : {};
    return [200, all.slice((page - 1) * size, page * size).map(present), headers];
  }

  function create(pull) {
    for (const field of ['title', 'head', 'base']) {
      if (!pull[field]) return invalid({ field, code: 'missing_field' });
    }
    for (const field of ['head', 'base']) {
      if (git('show-ref', '--verify', `refs/heads/${pull[field]}`).status !== 0) {
        return invalid({ field, code: 'invalid' });
      }
    }
    if (pull.title.length > 256) return invalid({ message: 'title is too long' });
    if (pull.body.length > 65536) return invalid({ message: 'body is too long' });
    if (git('rev-list', `${pull.base}..${pull.head}`).stdout === '') {
      return invalid({ message: `No commits between ${pull.base} and ${pull.head}` });
    }
    const isSame = (it) => it.state === 'open' && it.owner === 'acme' && it.head === pull.head;
    if (github.pulls.some(isSame)) return invalid({ message: 'A pull request already exists' });
    return [201, present(github.addPull(pull))];
  }

  function answer(request, url, body) {
    if (!request.headers['user-agent']) return [403, { message: 'User-Agent is required' }];
    if (request.headers.authorization !== `Bearer ${TOKEN}`) {
      return [401, { message: 'Bad credentials' }];
    }
    const route = `${request.method} ${url.pathname.replace(API, '')}`;
    if (github.outage === route) return [503, { message: 'Service Unavailable' }];
    github.requests.push(route);
    if (Date.now() < notBefore) github.tooEarly += 1;
    // `limit` holds the headers of one refusal.
    const { limit } = github;
    github.limit = undefined;
    notBefore = Date.now() + 1000 * (limit?.['retry-after'] ?? 0);
    if (limit) return [403, { message: 'API rate limit exceeded' }, limit];
    const pull = github.pulls[/\/(\d+)(\/|$)/.exec(route)?.[1] - 1];
    if (route === `GET /pulls/${pull?.number}`) return [200, present(pull)];
    if (route === `PATCH /pulls/${pull?.number}`)
      return [200, present(Object.assign(pull, JSON.parse(body)))];
    if (route === 'GET ') return [200, { full_name: 'acme/shop', permissions: { push: true } }];
    if (route === 'GET /pulls') return list(url);
    if (route === 'POST /pulls') return create(JSON.parse(body));
    if (route === `POST /issues/${pull?.number}/labels`) {
      pull.labels = JSON.parse(body).labels;
      return [200, pull.labels.map((name) => ({ name }))];
    }
    if (route === `POST /pulls/${pull?.number}/requested_reviewers`) {
      const asked = JSON.parse(body);
      if (asked.reviewers.includes('outsider')) {
        return [422, { message: 'Reviews may only be requested from collaborators.' }];
      }
      return [201, present(Object.assign(pull, asked))];
    }
    return [404, { message: 'Not Found' }];
  }

  /** git's own smart HTTP, which wants exactly one Authorization header. */
  function serveGit(request, url, body, response) {
    const given = request.headersDistinct.authorization ?? [];
    github.gitAuthorizations.push(given);
    const expected = `Basic ${Buffer.from(`x-access-token:${TOKEN}`).toString('base64')}`;
    if (given.length > 1) return response.writeHead(400).end();
    if (given[0] !== expected) return response.writeHead(401).end();
    const output = execFileSync('git', ['http-backend'], {
      input: body,
      env: {
        ...process.env,
        GIT_PROJECT_ROOT: path.dirname(origin),
        GIT_HTTP_EXPORT_ALL: '1',
        REMOTE_USER: 'x-access-token',
        REQUEST_METHOD: request.method,
        PATH_INFO: url.pathname.replace('acme/shop.git', path.basename(origin)),
        QUERY_STRING: url.search.slice(1),
        CONTENT_TYPE: request.headers['content-type'] ?? '',
      },
    });
    const split = output.indexOf('\r\n\r\n');
    const headers = output.subarray(0, split).toString().split('\r\n');
    response.writeHead(200, Object.fromEntries(headers.map((line) => line.split(': '))));
    return response.end(output.subarray(split + 4));
  }

  github.url = await serve(t, async (request, response) => {
    const url = new URL(request.url, github.url);
    const body = await buffer(request);
    if (url.pathname.startsWith('/acme/shop.git/')) return serveGit(request, url, body, response);
    const [status, json, headers] = answer(request, url, body);
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    return response.end(JSON.stringify(json));
  });
  github.config = { token: TOKEN, owner: 'acme', repo: 'shop', baseUrl: `${github.url}/api/v3` };
  return github;
}
