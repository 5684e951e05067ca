// A run that Fixwright has started: what it depends on, and the paths and ports that differ each time.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { root } from '../../../scripts/shared.mjs';

/** The variables that hold the address of a connection to the core. */
export const CHANNELS = ['FIXWRIGHT_GATE', 'FIXWRIGHT_LIVE', 'FIXWRIGHT_SET_ASIDE'];
/**
 * They say where a run is and who owns it, and differ each time. A test of what one of them brings
 * about, such as a web server that is kept for the next run, needs `liveTest`.
 */
const SURROUNDINGS =
  /^(PATH|NODE_OPTIONS|GIT_CEILING_DIRECTORIES|FIXWRIGHT_(OWNER_PID|PROCESS_TREE|INTERRUPT_FILE|KEPT_SERVER))$/;
const FIRST_ENV = { ...process.env };
/** What Playwright and Fixwright write into a project. It holds times, and no run reads it. */
const OUTPUT = ['test-results', '.fixwright', 'failure-cases', 'fixwright-patches'];
/** A run can read a file that git ignores, so those count too. */
const LEFT_OUT = ['node_modules', ...OUTPUT].map((name) => `--exclude=${name}`);

const digest = (text) => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** Our code that runs inside Playwright's processes. */
const HOOK = digest(
  ['preload.cjs', 'run-reporter.js', 'test-report.js', 'interrupt.js', 'kept-servers.js']
    .concat(fs.readdirSync(path.join(root, 'lib/hook')).map((name) => `hook/${name}`))
    .toSorted()
    .map((name) => fs.readFileSync(path.join(root, 'lib', name), 'utf8'))
    .join(''),
);

const mapTexts = (value, change) =>
  JSON.parse(JSON.stringify(value), (_, it) => (typeof it === 'string' ? change(it) : it));

/** A path as Fixwright writes it when it selects a test file. */
const asPattern = (place) => place.replace(/[\\/]/g, '[\\\\/]').replaceAll('.', '\\.');

function versionOf(name, folder) {
  try {
    return createRequire(path.join(folder, 'index.js'))(`${name}/package.json`).version;
  } catch {
    return null;
  }
}

export class Run {
  /** `folders` and `ports` are those that the test has taken so far, in order. */
  constructor({ words, cwd, env }, { folders, ports }) {
    Object.assign(this, { words, cwd, env, ports });
    this.folder = env.FIXWRIGHT_RUN_DIR ?? env.FIXWRIGHT_TRACE_DIR;
    this.workspace = this.#git('rev-parse', '--show-toplevel').trim();
    const places = Object.entries({
      run: this.folder,
      workspace: this.workspace,
      ...Object.fromEntries(folders.map((it, index) => [`folder-${index}`, it])),
      home: os.homedir(),
      packages: fs.realpathSync(path.join(root, 'node_modules')),
      fixwright: root,
      browser: env.CHROMIUM_PATH,
      node: process.execPath,
    });
    this.marks = places
      .toSorted(([, a], [, b]) => b.length - a.length)
      .flatMap(([name, place]) => [
        [`<<${name}>>`, place],
        [`<<${name} in a URL>>`, encodeURI(place)],
        [`<<${name} in a pattern>>`, asPattern(place)],
      ]);
  }

  #git(...args) {
    return execFileSync('git', args, { cwd: this.cwd, encoding: 'utf8', env: FIRST_ENV });
  }

  /** Puts a mark in place of each path and port, in all the texts of `value`. */
  hide(value) {
    const hidePort = (number) =>
      this.ports.includes(Number(number))
        ? `<<port-${this.ports.indexOf(Number(number))}>>`
        : number;
    return mapTexts(value, (text) =>
      this.marks
        .reduce((rest, [mark, place]) => rest.replaceAll(place, mark), text)
        .replace(/(?<![\w.])\d{5}\b(?!\.\d)/g, hidePort),
    );
  }

  /** The reverse of `hide`, with the paths and ports of this run. */
  reveal(value) {
    return mapTexts(value, (text) =>
      this.marks
        .reduce((rest, [mark, place]) => rest.replaceAll(mark, place), text)
        .replace(/<<port-(\d+)>>/g, (_, index) => this.ports[index]),
    );
  }

  digest(text) {
    return digest(this.hide(text));
  }

  /** Everything but the test's own servers that decides how the run goes. */
  inputs() {
    const variables = Object.entries(this.env)
      .filter(([name, value]) => value !== FIRST_ENV[name] && !SURROUNDINGS.test(name))
      .map(([name, value]) => [name, CHANNELS.includes(name) ? 'open' : value]);
    const files = this.#git('ls-files', '-z', '--cached', '--others', ...LEFT_OUT, ':/')
      .split('\0')
      .map((name) => [name, path.join(this.cwd, name)])
      .filter(([, file]) => fs.statSync(file, { throwIfNoEntry: false })?.isFile())
      .map(([name, file]) => [name, this.digest(fs.readFileSync(file, 'utf8'))]);
    return this.hide({
      platform: process.platform,
      hook: HOOK,
      playwright: ['playwright-core', '@playwright/test'].map((it) => versionOf(it, this.cwd)),
      launchOptions: this.env.LAUNCH_OPTIONS ?? null,
      command: [this.cwd, ...this.words],
      variables: Object.fromEntries(variables),
      files: Object.fromEntries(files),
    });
  }
}
