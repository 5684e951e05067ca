// A strict stand-in for GitHub, over a real bare repository. It refuses what GitHub refuses.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { serve } from './server.mjs';

export const TOKEN = 'ghp_testToken0123456789abcdefghijklmnop';
const API = '/api/v3/repos/acme/shop';
/** Where GitHub sends a request for a repository's former name. */
const API_BY_ID = '/api/v3/repositories/7';
const invalid = (error) => [422, { message: 'Validation Failed', errors: [error] }];

/** What GitHub and the usual release tools act on in a commit message. */
const COMMANDS = {
  'skips the checks': /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true/im,
  'closes an issue': /\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +([\w./-]*#|gh-)\d/i,
  'credits an author': /^\s*co-authored-by:/im,
  'makes a major release': /^\s*BREAKING[ -]CHANGE:/im,
  'holds a control character': /(?![\n\t])\p{Cc}/u,
};

const SIGNATURE_RULE = `#!/bin/sh
while read old new ref; do
  git cat-file commit "$new" | grep -q '^gpgsig' && continue
  echo "error: GH013: Repository rule violations found for $ref."
  echo '- Commits must have verified signatures.'
  exit 1
done
`;

/**
 * A test may set `outage` to a route that answers 503, `limit` to the headers of one refusal,
 * `owner` to the one that the repository has moved to, and `hasSearch` to false. Each route in
 * `lostAnswers` is carried out once and then answered with 502, and `gitFaults` is how many of git's
 * requests get a 502.
 */
export async function fakeGitHub(t, origin) {
  const git = (...args) => spawnSync('git', args, { cwd: origin, encoding: 'utf8' });
  const github = { pulls: [], comments: [], gitAuthorizations: [], requests: [], tooEarly: 0 };
  Object.assign(github, { owner: 'acme', hasSearch: true, lostAnswers: [], gitFaults: 0 });
  let notBefore = 0;

  github.requireSignatures = () =>
    fs.writeFileSync(path.join(origin, 'hooks/pre-receive'), SIGNATURE_RULE, { mode: 0o755 });

  /** What a pull request sets off, by its commit, or by its title and body in a squash merge. */
  github.effectsOf = ({ head, title, body }) => {
    const message = git('log', '-1', '--format=%B', head).stdout;
    const all = [message, title, body].join('\n');
    const effects = Object.keys(COMMANDS).filter((name) => COMMANDS[name].test(all));
    const prose = body.replaceAll(/\\`|(`+)(?!`)[^]*?(?<!`)\1(?!`)/g, '');
    if (/\B@\w/.test([message, title, prose].join('\n'))) effects.push('mentions someone');
    return effects;
  };

  github.addPull = (fields) => {
    const number = github.pulls.length + 1;
    const html_url = `${github.url}/acme/shop/pull/${number}`;
    github.pulls.push({ number, html_url, state: 'open', owner: github.owner, ...fields });
    return github.pulls.at(-1);
  };
  const branch = (owner, ref) => ({
    ref,
    label: `${owner}:${ref}`,
    repo: { full_name: `${owner}/shop` },
  });
  const present = (pull) => ({
    ...pull,
    id: 1000 + pull.number,
    head: branch(pull.owner, pull.head),
    base: branch(github.owner, pull.base ?? 'main'),
  });

  /** The page that `url` asks for, newest first, and the headers that go with it. */
  function pageOf(pulls, url) {
    const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
    const page = Number(url.searchParams.get('page') ?? 1);
    url.searchParams.set('page', page + 1);
    const headers = page * size < pulls.length ? { link: `<${url}>; rel="next"` } : {};
    return [pulls.toReversed().slice((page - 1) * size, page * size), headers];
  }

  function list(url) {
    const state = url.searchParams.get('state') ?? 'open';
    const base = url.searchParams.get('base');
    const all = github.pulls
      .map(present)
      .filter((it) => (state === 'all' || it.state === state) && (!base || it.base.ref === base));
    return [200, ...pageOf(all, url)];
  }

  /** It knows no former name, and its results do not say whose branch a pull request came from. */
  function search(url) {
    const terms = url.searchParams.get('q').split(' ');
    if (!terms.includes('is:pr')) return invalid({ message: "Query must include 'is:pr'" });
    if (!terms.includes(`repo:${github.owner}/shop`)) {
      return invalid({ message: 'The listed users and repositories cannot be searched' });
    }
    const matches = (pull, term) => {
      if (term === 'is:closed') return pull.state === 'closed';
      if (term === 'is:unmerged') return !pull.merged_at;
      return term.includes(':') || pull.body?.toLowerCase().includes(term);
    };
    const all = github.pulls.filter((pull) => terms.every((term) => matches(pull, term)));
    const [page, headers] = pageOf(all, url);
    const items = page.map(({ number, body }) => ({ number, body }));
    return [200, { total_count: all.length, incomplete_results: false, items }, headers];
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
    const isSame = (it) =>
      it.state === 'open' && it.owner === github.owner && it.head === pull.head;
    if (github.pulls.some(isSame)) return invalid({ message: 'A pull request already exists' });
    return [201, present(github.addPull(pull))];
  }

  function answer(request, url, body) {
    if (!request.headers['user-agent']) return [403, { message: 'User-Agent is required' }];
    if (request.headers.authorization !== `Bearer ${TOKEN}`) {
      return [401, { message: 'Bad credentials' }];
    }
    if (github.owner !== 'acme' && url.pathname.startsWith(API)) {
      const location = url.href.replace(API, API_BY_ID);
      return [request.method === 'GET' ? 301 : 307, { message: 'Moved Permanently' }, { location }];
    }
    const route = `${request.method} ${url.pathname.replace(API, '').replace(API_BY_ID, '')}`;
    if (github.outage === route) return [503, { message: 'Service Unavailable' }];
    github.requests.push(route);
    if (Date.now() < notBefore) github.tooEarly += 1;
    const { limit } = github;
    github.limit = undefined;
    notBefore = Date.now() + 1000 * (limit?.['retry-after'] ?? 0);
    if (limit) return [403, { message: 'API rate limit exceeded' }, limit];
    const answered = carryOut(route, url, body);
    if (!github.lostAnswers.includes(route)) return answered;
    github.lostAnswers.splice(github.lostAnswers.indexOf(route), 1);
    return [502, { message: 'Server Error' }];
  }

  function comment(route, url, body, pull) {
    if (route === `GET /issues/${pull?.number}/comments`) {
      return [
        200,
        ...pageOf(github.comments.filter((it) => it.pull === pull.number).toReversed(), url),
      ];
    }
    const text = JSON.parse(body.length > 0 ? body : '{}').body ?? '';
    if (text.length > 65536) return invalid({ message: 'Body is too long' });
    if (route === `POST /issues/${pull?.number}/comments`) {
      github.comments.push({ id: 500 + github.comments.length, pull: pull.number, body: text });
      return [201, github.comments.at(-1)];
    }
    const known = github.comments.find((it) => route === `PATCH /issues/comments/${it.id}`);
    return known ? [200, Object.assign(known, { body: text })] : [404, { message: 'Not Found' }];
  }

  function carryOut(route, url, body) {
    const pull = github.pulls[/\/(\d+)(\/|$)/.exec(route)?.[1] - 1];
    if (route === `GET /pulls/${pull?.number}`) return [200, present(pull)];
    if (route === `PATCH /pulls/${pull?.number}`)
      return [200, present(Object.assign(pull, JSON.parse(body)))];
    if (route === 'GET ') {
      return [200, { full_name: `${github.owner}/shop`, permissions: { push: true } }];
    }
    if (route === 'GET /api/v3/search/issues' && github.hasSearch) return search(url);
    if (route === 'GET /pulls') return list(url);
    if (route === 'POST /pulls') return create(JSON.parse(body));
    if (/^\w+ \/issues\/(\d+\/)?comments/.test(route)) return comment(route, url, body, pull);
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
    if (github.gitFaults > 0) {
      github.gitFaults -= 1;
      return response.writeHead(502).end();
    }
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
