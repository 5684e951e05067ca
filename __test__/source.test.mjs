// FileFailureSource, and case files as people save them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { FileFailureSource } from '@autowright/fixwright';
import * as kit from './support/project.mjs';

const { failureCase } = kit;
const json = (fields) => JSON.stringify(failureCase(fields));

function folderWith(t, files) {
  const folder = kit.tempFolder(t);
  kit.writeFiles(folder, files);
  const read = (name) => fs.readFileSync(path.join(folder, name));
  return { folder, read, source: new FileFailureSource(folder) };
}

test('claims pending cases, oldest first, and a released one comes back', async (t) => {
  const { source } = folderWith(t, {
    'a.json': json({ id: 'new', timestamp: '2026-02-01T00:00:00Z' }),
    'b.json': json({ id: 'old' }),
    'c.json': json({ id: 'done', status: 'fixed' }),
    'notes.txt': 'not a case',
  });
  assert.deepEqual(await source.next(), failureCase({ id: 'old', status: 'processing' }));
  assert.equal((await source.next()).id, 'new');
  assert.equal(await source.next(), null);
  await source.updateStatus('old', 'pending');
  await source.updateStatus('done', 'pending');
  assert.deepEqual([(await source.next()).id, (await source.next()).id], ['old', 'done']);
});

test('only the status is rewritten, however the file was saved', async (t) => {
  const text = (status) =>
    `{\r\n\t"mine": { "status": "x", "big": 12345678901234567890, "cut": "\\ud83d" },\r\n\t${json({ status, sourceCode: null }).slice(1)}\r\n`;
  for (const encode of [
    (it) => Buffer.from(it),
    (it) => Buffer.from(`\ufeff${it}`),
    (it) => Buffer.from(`\ufeff${it}`, 'utf16le'),
  ]) {
    const { folder, source, read } = folderWith(t, { 'case.json': encode(text('pending')) });
    fs.chmodSync(path.join(folder, 'case.json'), 0o640);
    assert.equal((await source.next()).mine.status, 'x');
    assert.deepEqual(read('case.json'), encode(text('processing')));
    await source.updateStatus('fc-1', 'fixed');
    assert.deepEqual(read('case.json'), encode(text('fixed')));
    assert.equal(fs.statSync(path.join(folder, 'case.json')).mode & 0o777, 0o640);
    assert.deepEqual(fs.readdirSync(folder), ['case.json']);
  }
});

test('a broken file is reported once and left as it is, and the other cases go on', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  const broken = {
    'cut.json': [json().slice(0, 40), /cut.json.*not valid JSON.*line 1/],
    'deep.json': ['['.repeat(100000), /deep.json.*not valid JSON/],
    'empty.json': ['', /empty.json.*not valid JSON/],
    'id.json': [json({ id: '--force' }), /id.json.*`id` is "--force"/],
    'latin.json': [Buffer.from([0x7b, 0xe9, 0x7d]), /latin.json.*Save it as UTF-8/],
    'status.json': [json({ status: 'new' }), /status.json.*`status` must be one of `pending`/],
    'up.json': [json({ id: 'up', script: { path: '../x.mjs' } }), /"up" was refused.*outside/],
  };
  const files = Object.fromEntries(Object.entries(broken).map(([name, [text]]) => [name, text]));
  const { source, read } = folderWith(t, { ...files, 'valid.json': json({ id: 'valid' }) });

  const summaries = await project.loop({}, source).runOnce();

  assert.deepEqual([summaries.length, summaries[0].failureCaseId], [1, 'valid']);
  const errors = project.errors();
  assert.equal(errors.length, Object.keys(broken).length);
  for (const [name, [text, message]] of Object.entries(broken)) {
    assert.equal(errors.find((it) => message.test(it.message))?.code, 'FIXWRIGHT_INVALID_CASE');
    assert.deepEqual(read(name), Buffer.from(text));
  }
});

test('sources that share a folder never claim the same case', async (t) => {
  const ids = Array.from({ length: 60 }, (_, index) => `fc-${index}`);
  const { folder } = folderWith(
    t,
    Object.fromEntries(ids.map((id) => [`${id}.json`, json({ id })])),
  );
  const claimed = [];
  const drain = async (source) => {
    for (let next; (next = await source.next());) claimed.push(next.id);
  };
  await Promise.all([1, 2, 3].map(() => drain(new FileFailureSource(folder))));
  assert.deepEqual(claimed.toSorted(), ids.toSorted());
});

test('a subclass sees every call of the loop', async (t) => {
  const { folder } = folderWith(t, { 'case.json': json() });
  const seen = [];
  class Audited extends FileFailureSource {
    updateStatus(id, status, summary) {
      seen.push(summary.verdict);
      return super.updateStatus(id, status);
    }
  }
  await kit.makeProject(t, { 'checkout.mjs': '' }).loop({}, new Audited(folder)).runOnce();
  assert.deepEqual(seen, ['not_reproduced']);
});

test('a wrong folder, id or status is named', async (t) => {
  const { folder, source } = folderWith(t, { 'case.json': json() });
  const printed = t.mock.method(console, 'error', () => {});
  assert.throws(() => new FileFailureSource(), /needs the path of a folder/);
  assert.equal(await new FileFailureSource(path.join(folder, 'typo')).next(), null);
  assert.match(printed.mock.calls[0].arguments[1], /typo does not exist/);
  await assert.rejects(new FileFailureSource(path.join(folder, 'case.json')).next(), /case.json/);
  await assert.rejects(source.updateStatus('../x', 'fixed'), { code: 'FIXWRIGHT_CASE_NOT_FOUND' });
  await assert.rejects(source.updateStatus('fc-1', 'done'), /status must be one of `pending`/);
});

test('a copy of a case file ends as the first did, and the other cases go on', async (t) => {
  const files = { 'a.json': json(), 'b.json': json(), 'c.json': json({ id: 'fc-2' }) };
  const { source, read } = folderWith(t, files);
  const summaries = await kit.makeProject(t, { 'checkout.mjs': '' }).loop({}, source).runOnce();
  assert.equal(summaries.length, 2);
  for (const name of Object.keys(files)) assert.equal(JSON.parse(read(name)).status, 'unfixable');
});

test('while watching, a refused file is left as it is until it is corrected', async (t) => {
  const wrong = json({ script: { path: 'typo.mjs' } });
  const { folder, source, read } = folderWith(t, { 'case.json': wrong });
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  await project.loop({}, source).start();
  await kit.until(() => project.errors().length > 0 && String(read('case.json')) === wrong);
  kit.writeFiles(folder, { corrected: json() });
  fs.renameSync(path.join(folder, 'corrected'), path.join(folder, 'case.json'));
  await kit.until(() => project.names().includes('failure:completed'));
  assert.equal(project.errors().length, 1);
});

test('while watching, a file that is corrected as soon as it is refused is taken up', async (t) => {
  const { folder, source } = folderWith(t, { 'case.json': json({ script: { path: 'typo.mjs' } }) });
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  const loop = project.loop({}, source);
  loop.once('error', () => kit.writeFiles(folder, { 'case.json': json() }));
  await loop.start();
  await kit.until(() => project.names().includes('failure:completed'));
  assert.equal(project.errors().length, 1);
});

test('an artifact is found beside its case when the folder has come from another machine', async (t) => {
  const artifacts = {
    dom: 'D:\\a\\shop\\failure-cases\\fc-1\\dom.html',
    trace: '/ci/gone.zip',
    console: null,
  };
  const { folder, source } = folderWith(t, {
    'a.json': JSON.stringify(failureCase({}, { artifacts })),
    'fc-1/dom.html': '',
  });
  assert.deepEqual((await source.next()).failure.artifacts, {
    dom: path.join(folder, 'fc-1/dom.html'),
    trace: '/ci/gone.zip',
  });
});

test('a case that is processing is left alone, unless a claim shows that its process has died', async (t) => {
  const { source } = folderWith(t, { 'a.json': json({ status: 'processing' }) });
  assert.equal(await source.next(), null);
});

test('a case beyond the size limit is refused unread', async (t) => {
  const { folder, source } = folderWith(t, { 'a.json': '' });
  fs.truncateSync(path.join(folder, 'a.json'), 2 ** 30);
  const printed = t.mock.method(console, 'error', () => {});
  assert.equal(await source.next(), null);
  assert.match(printed.mock.calls[0].arguments.join(), /larger than the limit of 65536 KB/);
});
