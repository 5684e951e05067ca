const { defineConfig } = require('@playwright/test');

const url = `http://127.0.0.1:${process.env.SHOP_PORT}`;

module.exports = defineConfig({
  testDir: 'tests',
  use: {
    baseURL: url,
    viewport: { width: 640, height: 400 },
    // Only so that the demo is quick, and finds this machine's browser. Fixwright needs neither.
    actionTimeout: 3000,
    launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS ?? '{}'),
  },
  webServer: { command: 'node shop.js', url },
});
