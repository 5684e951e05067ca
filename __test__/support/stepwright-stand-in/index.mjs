// A stand-in for Stepwright, written from what its manual shows: the chain, the two reporters, and a
// run that does not throw when a step fails. What it prints for a failed step is our guess.
import { chromium } from 'playwright-core';

export class Stepwright {
  #steps = [];
  #config = {};

  static create(name) {
    return Object.assign(new Stepwright(), { name });
  }

  config(config) {
    this.#config = config;
    return this;
  }

  checkpoint() {
    return this;
  }

  endCheckpoint() {
    return this;
  }

  step(name, action) {
    this.#steps.push({ name, action });
    return this;
  }

  async run() {
    const { timeout, reporter = 'console' } = this.#config;
    const log = reporter === 'json' ? () => {} : console.log;
    const browser = await chromium.launch(JSON.parse(process.env.LAUNCH_OPTIONS));
    const page = await browser.newPage();
    page.setDefaultTimeout(timeout);
    page.setDefaultNavigationTimeout(30000);
    const steps = this.#steps.map(({ name }) => ({ name, status: 'pending', duration: 0 }));
    for (const [index, { name, action }] of this.#steps.entries()) {
      const started = Date.now();
      const error = await action({ page }).then(
        () => undefined,
        (thrown) => thrown,
      );
      const duration = Date.now() - started;
      steps[index] = { name, status: error ? 'failed' : 'passed', duration };
      const time = `[${new Date().toTimeString().slice(0, 8)}]`;
      if (!error) log(`${time} ✓ ${name} (${(duration / 1000).toFixed(1)}s)`);
      else if (reporter === 'console') log(`${time} ✗ ${name}\n${error.stack}`);
      if (error) {
        await page.screenshot();
        break;
      }
    }
    await browser.close();
    const stepsCompleted = steps.filter((step) => step.status === 'passed').length;
    const totalSteps = steps.length;
    const result = { name: this.name, success: stepsCompleted === totalSteps };
    log(`Passed: ${stepsCompleted}/${totalSteps} steps`);
    if (reporter === 'json') {
      console.log(JSON.stringify({ ...result, stepsCompleted, totalSteps, steps }, null, 2));
    }
    return result;
  }
}
