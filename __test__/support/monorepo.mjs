// A workspace monorepo that a real package manager has installed, from a registry on loopback.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/shared.mjs';
import { playwrightConfig, start } from './cli.mjs';
import { makeProject, PAY_PAGE, tempFolder, writeFiles } from './project.mjs';
import { deadAddress, serve } from './server.mjs';

const modules = path.join(root, 'node_modules');
const manifestOf = (name) => JSON.parse(fs.readFileSync(path.join(modules, name, 'package.json')));
const tarballs = new Map();

function tarballOf(name) {
  const options = { maxBuffer: Infinity };
  const args = ['-cz', '-C', path.dirname(path.join(modules, name)), path.basename(name)];
  if (!tarballs.has(name)) tarballs.set(name, execFileSync('tar', args, options));
  return tarballs.get(name);
}

/** Offers the one version of each package that this project has installed. */
async function serveRegistry(t) {
  const url = await serve(t, (request, response) => {
    const [name, file] = decodeURIComponent(request.url.slice(1)).split('/-/');
    if (!/^(@playwright\/test|playwright(-core)?)$/.test(name))
      return response.writeHead(404).end();
    if (file) return response.end(tarballOf(name));
    const { optionalDependencies: _, scripts: __, ...manifest } = manifestOf(name);
    const { version } = manifest;
    const hash = (kind, encoding) => createHash(kind).update(tarballOf(name)).digest(encoding);
    const dist = {
      tarball: `${url}/${name}/-/${path.basename(name)}-${version}.tgz`,
      shasum: hash('sha1', 'hex'),
      integrity: `sha512-${hash('sha512', 'base64')}`,
    };
    const versions = { [version]: { ...manifest, dist } };
    const time = { [version]: '2020-01-01T00:00:00.000Z' };
    response.setHeader('content-type', 'application/json');
    return response.end(JSON.stringify({ name, 'dist-tags': { latest: version }, versions, time }));
  });
  return url;
}

const berry = (linker) => ({
  command: 'yarn',
  program: '@yarnpkg/cli-dist/bin/yarn.js',
  ownVersion: 'workspace:*',
  files: {
    '.yarnrc.yml': `nodeLinker: ${linker}\npnpEnableEsmLoader: true\nunsafeHttpWhitelist: [127.0.0.1]\n`,
  },
});

export const MANAGERS = {
  npm: { command: 'npm', ownVersion: '*' },
  pnpm: {
    command: 'pnpm',
    program: 'pnpm/bin/pnpm.mjs',
    ownVersion: 'workspace:*',
    files: { 'pnpm-workspace.yaml': "packages: ['apps/*', 'packages/*']\n" },
  },
  'Yarn 1': { command: 'yarn', program: 'yarn/bin/yarn.js', ownVersion: '*' },
  'Yarn 4': berry('node-modules'),
  "Yarn Plug'n'Play": berry('pnp'),
};

function environmentFor(t, manager, registry) {
  const home = tempFolder(t);
  if (manager.program) {
    const shim = `#!/bin/sh\nexec node '${path.join(modules, manager.program)}' "$@"\n`;
    writeFiles(home, { [`bin/${manager.command}`]: shim });
  }
  writeFiles(home, {
    '.npmrc': `registry=${registry}/\naudit=false\nfund=false\nupdate-notifier=false\n`,
    '.yarnrc': `registry "${registry}/"\ndisable-self-update-check true\n`,
  });
  const inherited = Object.keys(process.env).filter((it) => /^(p?npm|yarn|corepack)_/i.test(it));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    HOME: home,
    PATH: [path.join(home, 'bin'), process.env.PATH].join(path.delimiter),
    npm_config_registry: `${registry}/`,
    pnpm_config_registry: `${registry}/`,
    pnpm_config_update_notifier: 'false',
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_ENABLE_TELEMETRY: '0',
  };
}

/**
 * The stale locator is in a package of the workspace, and the manager starts the web server.
 * `beforeServing` is code that the server runs first.
 */
export async function monorepo(t, manager, beforeServing = '') {
  const url = await deadAddress();
  const playwright = { '@playwright/test': manifestOf('@playwright/test').version };
  const json = (fields) => `${JSON.stringify({ version: '1.0.0', ...fields }, null, 2)}\n`;
  const project = makeProject(t, {
    '.gitignore': 'node_modules/\ntest-results/\n.pnp.*\n.yarn/\n',
    'package.json': json({
      name: 'shop',
      private: true,
      workspaces: ['apps/*', 'packages/*'],
      scripts: { lint: 'node --version' },
    }),
    'packages/pages/package.json': json({
      name: '@shop/pages',
      exports: { '.': './src/index.ts' },
      dependencies: playwright,
    }),
    'packages/pages/src/index.ts': "export * from './cart.js';\n",
    'packages/pages/src/cart.ts': `import type { Page } from '@playwright/test';
export const payButton = (page: Page) => page.locator('#pay-btn');\n`,
    'apps/e2e/package.json': json({
      name: 'e2e',
      scripts: { dev: 'playwright --version && node server.js' },
      dependencies: { ...playwright, '@shop/pages': manager.ownVersion },
    }),
    'apps/e2e/server.js': `${beforeServing}
      require('http').createServer((_, response) => response.setHeader('content-type', 'text/html')
      .end(${JSON.stringify(PAY_PAGE)})).listen(${new URL(url).port}, '127.0.0.1');`,
    'apps/e2e/playwright.config.ts': playwrightConfig(
      url,
      `webServer: { command: '${manager.command} run dev', url: '${url}' },`,
    ),
    'apps/e2e/tests/shop.spec.ts': `import { test } from '@playwright/test';
import { payButton } from '@shop/pages';
test('pays', async ({ page }) => {
  await page.goto('/');
  await payButton(page).click();
});\n`,
    ...manager.files,
  });
  fs.rmSync(path.join(project.dir, 'node_modules'), { recursive: true });
  const env = environmentFor(t, manager, await serveRegistry(t));
  const run = (command, args, cwd = '') =>
    start(command, args, { cwd: path.join(project.dir, cwd), env }).ended;
  const installed = await run(manager.command, ['install']);
  assert.equal(installed.code, 0, installed.all);
  project.commit();
  const cli = (args) =>
    run(process.execPath, [path.join(root, 'bin/fixwright.js'), ...args], 'apps/e2e');
  return Object.assign(project, { cli, run });
}

/** Every file and link that the manager has installed, with its mode and its content or target. */
export function installedFiles(project) {
  const listed = project.git('ls-files', '-z', '--others', '--ignored', '--exclude-standard');
  const files = listed.split('\0').filter((it) => it && !it.startsWith('.fixwright/'));
  return files.map((name) => {
    const file = path.join(project.dir, name);
    const stat = fs.lstatSync(file);
    const content = stat.isSymbolicLink()
      ? fs.readlinkSync(file)
      : createHash('sha1').update(fs.readFileSync(file)).digest('hex');
    return `${name} ${stat.mode} ${content}`;
  });
}
