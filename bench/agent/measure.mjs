// Wall time, memory and size, on Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/shared.mjs';

/** @typedef {{ args: string[], cwd: string, env: NodeJS.ProcessEnv }} Launch */

const TIMEOUT_MS = 60_000;

/** @param {Launch} launch */
function start({ args, cwd, env }) {
  const child = spawn(process.execPath, args, { cwd, env, timeout: TIMEOUT_MS });
  child.stdin.end();
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (it) => (output += it));
  const done = once(child, 'close').then(([code, signal]) =>
    code === 0
      ? output
      : Promise.reject(new Error(`${args.join(' ')} ended with ${code ?? signal}:\n${output}`)),
  );
  return { pid: String(child.pid), done };
}

/**
 * Milliseconds from spawning Node to its end, with nothing watching it.
 * @param {Launch} launch
 */
export async function wallTime(launch) {
  const began = performance.now();
  await start(launch).done;
  return performance.now() - began;
}

/**
 * Empty for a process that has ended.
 * @param {string} pid
 * @param {string} file
 */
function proc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/**
 * @param {string} status
 * @param {string} name
 */
const field = (status, name) =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0);
const allPids = () => fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));

/**
 * Resident KiB of a process and its descendants, right now.
 * @param {string} top
 * @param {Set<string>} strangers Processes that cannot be among them.
 */
function treeMemory(top, strangers) {
  const processes = allPids()
    .filter((pid) => !strangers.has(pid))
    .map((pid) => ({ pid, command: proc(pid, 'cmdline'), status: proc(pid, 'status') }));
  const tree = processes.filter(({ pid }) => pid === top);
  let total = field(tree[0]?.status ?? '', 'VmRSS');
  for (const parent of tree) {
    for (const child of processes.filter((it) => field(it.status, 'PPid') === Number(parent.pid))) {
      tree.push(child);
      // Between fork and exec, a child only shows its parent's pages a second time.
      if (child.command !== parent.command) total += field(child.status, 'VmRSS');
    }
  }
  return total;
}

/**
 * The most bytes that the process tree had resident at once. Samples can miss the peak of a short
 * process, so the kernel's own high-water mark for the top process, read as it exits, is the floor.
 * That is exact for one process, and can only err low for several.
 * @param {Launch} launch
 */
export async function peakMemory(launch) {
  const strangers = new Set(allPids());
  const probe = path.join(root, 'bench/agent/high-water.cjs');
  const { pid, done } = start({ ...launch, args: ['--require', probe, ...launch.args] });
  let sampled = 0;
  const timer = setInterval(() => (sampled = Math.max(sampled, treeMemory(pid, strangers))), 2);
  const highWater = field(await done.finally(() => clearInterval(timer)), 'VmHWM');
  if (highWater === 0) throw new Error('The process did not report its peak memory.');
  return Math.max(sampled, highWater) * 1024;
}

/**
 * Bytes in the files of a project's node_modules.
 * @param {string} project
 */
export function installedSize(project) {
  const folder = path.join(project, 'node_modules');
  return fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => fs.lstatSync(path.join(folder, name)))
    .reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}
