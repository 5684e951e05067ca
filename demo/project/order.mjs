// An ordinary Playwright script, which knows nothing of Fixwright.
import { chromium } from 'playwright-core';

const browser = await chromium.launch(JSON.parse(process.env.LAUNCH_OPTIONS ?? '{}'));
const page = await browser.newPage();
page.setDefaultTimeout(3000);

await page.goto(`${process.env.SHOP_URL}/`, { timeout: 30000 });
await page.getByRole('link', { name: 'Checkout' }).click();
await page.locator('#email-input').fill('buyer@example.com');
await page.getByRole('button', { name: 'Submit' }).click();
console.log(await page.locator('#confirmation').textContent());

await browser.close();
