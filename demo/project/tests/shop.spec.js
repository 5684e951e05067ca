const { test, expect } = require('@playwright/test');

test('shows the cart', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByText('Teapot')).toBeVisible();
});

test('places an order', async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Email').fill('buyer@example.com');
  await page.getByRole('button', { name: 'Place order' }).click();
  await expect(page.getByRole('heading')).toHaveText('Thank you');
});

test('lists past orders', async ({ page }) => {
  await page.goto('/orders');
  await expect(page.getByRole('listitem')).toHaveText('Kettle');
});
